//! Located errors, warnings and remarks.

use std::fmt::{self, Display};

use crate::{Loc, Op};

pub type Result<T = (), E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Remark,
    Note,
}

/// Boxed, so that a `Result` stays one word on the path where nothing is wrong.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    #[cold]
    pub fn new(severity: Severity, loc: Loc, message: impl Display) -> Self {
        Self(Box::new(Details { severity, loc, message: message.to_string(), notes: Vec::new() }))
    }

    pub fn error(loc: Loc, message: impl Display) -> Self {
        Self::new(Severity::Error, loc, message)
    }

    /// A failure whose errors were already given to [`crate::Editor::emit`]. It prints nothing.
    pub fn already_reported() -> Self {
        Self::error(Loc::UNKNOWN, "")
    }

    pub fn is_silent(&self) -> bool {
        self.message.is_empty()
    }

    /// For one failure that MLIR reports as two errors. The second is kept among the notes.
    #[must_use]
    pub fn followed_by(mut self, next: Diagnostic) -> Self {
        self.0.notes.push(next);
        self
    }

    #[must_use]
    pub fn with_note(mut self, loc: Loc, message: impl Display) -> Self {
        self.0.notes.push(Self::new(Severity::Note, loc, message));
        self
    }

    /// Whether neither it nor what follows it is an error.
    pub fn is_only_warnings(&self) -> bool {
        self.severity != Severity::Error && self.notes.iter().all(Self::is_only_warnings)
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Op {
    /// An error that starts with the op's name: `'tf.Add' op {message}`.
    #[cold]
    pub fn error(self, message: impl Display) -> Diagnostic {
        self.bare_error(format_args!("'{}' op {message}", self.name()))
    }

    /// An error at this op, without its name.
    pub fn bare_error(self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.loc(), message)
    }

    pub fn warning(self, message: impl Display) -> Diagnostic {
        Diagnostic::new(Severity::Warning, self.loc(), message)
    }

    pub fn remark(self, message: impl Display) -> Diagnostic {
        Diagnostic::new(Severity::Remark, self.loc(), message)
    }
}

/// `ensure!(op, condition, "format", ...)` returns `op.error(...)` unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($op:expr, $condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($op.error(format_args!($($message)+))),
        }
    };
}

impl Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}

/// `file:line:column: error: message`, or the layer's name where there is no file.
impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.loc.position(), self.loc.layer_name()) {
            (Some((file, line, column)), _) => write!(f, "{file}:{line}:{column}: ")?,
            (None, Some(layer)) => write!(f, "{layer:?}: ")?,
            (None, None) => {}
        }
        write!(f, "{}: {}", self.severity, self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

impl std::error::Error for Diagnostic {}
