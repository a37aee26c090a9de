//! Why a model cannot be imported.

use std::fmt::{self, Display};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum Error {
    Invalid(String),
    /// The caller asked for a signature, tag or node that the model does not have.
    UnknownName {
        what: &'static str,
        name: String,
        known: Vec<String>,
    },
}

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }

    /// Says where the error is, as in ``node `a`: ...``.
    pub(crate) fn within(self, what: &str, name: &str) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("{what} `{name}`: {message}")),
            unknown => unknown,
        }
    }
}

impl From<tfmill_wire::Error> for Error {
    fn from(error: tfmill_wire::Error) -> Self {
        Self::new(error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(message) => f.write_str(message),
            Self::UnknownName { what, name, .. } => write!(f, "there is no {what} `{name}`"),
        }
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::Invalid(format!($($message)+)))
    };
}

pub(crate) use bail;
