//! How a command ends: its message and its exit code.

use std::fmt::Display;
use std::io::{self, Write};

use crate::progress;

pub enum Failure {
    /// Bad input or a failed pass: exit 1.
    Error(String),
    /// Likewise, with its diagnostics already printed.
    Reported,
    /// Exit 2.
    Usage(String),
    /// Whoever read the output has gone: a quiet exit 0.
    ClosedPipe,
}

impl Failure {
    pub fn error(message: impl Display) -> Self {
        Self::Error(message.to_string())
    }

    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }
}

impl From<tfmill::Error> for Failure {
    fn from(error: tfmill::Error) -> Self {
        Self::error(error)
    }
}

impl From<lexopt::Error> for Failure {
    fn from(error: lexopt::Error) -> Self {
        Self::usage(format_args!("{error}; see --help"))
    }
}

/// For errors on standard output. Those on files should name the file instead.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::error(format_args!("cannot write to standard output: {error}")),
        }
    }
}

pub fn code(outcome: Result<(), Failure>) -> u8 {
    let (code, message) = match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => (0, None),
        Err(Failure::Reported) => (1, None),
        Err(Failure::Error(message)) => (1, Some(message)),
        Err(Failure::Usage(message)) => (2, Some(message)),
    };
    if let Some(message) = message {
        let prefix = if message.starts_with("tfmill") { "" } else { "tfmill: error: " };
        report(format_args!("{prefix}{}\n", message.trim_end()));
    }
    code
}

/// Writes a result to standard output.
pub fn print(text: impl Display) -> Result<(), Failure> {
    progress::end();
    let mut out = io::stdout().lock();
    Ok(write!(out, "{text}").and_then(|()| out.flush())?)
}

/// Writes to standard error. If that fails, there is nobody left to tell.
pub fn report(text: impl Display) {
    progress::end();
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}
