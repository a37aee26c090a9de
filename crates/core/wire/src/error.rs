//! What is wrong with a file, and where.

use std::fmt::{self, Display};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Unknown,
    Offset(usize),
    Text { line: usize, column: usize },
}

#[derive(Clone, Debug)]
pub struct Error(Box<(Place, String)>);

impl Error {
    #[cold]
    pub fn at(place: Place, message: impl Display) -> Self {
        Self(Box::new((place, message.to_string())))
    }

    pub fn new(message: impl Display) -> Self {
        Self::at(Place::Unknown, message)
    }

    pub fn place(&self) -> Place {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Place::Unknown => {}
            Place::Offset(offset) => write!(f, "at byte {offset}: ")?,
            Place::Text { line, column } => write!(f, "{line}:{column}: ")?,
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}
