//! The error that a user reads.

use std::fmt::{self, Display};

use tfmill_ir::{Diagnostic, Severity};
use tfmill_rewrite::nearest;

/// What the functions of this crate give.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// A message is cut here. Only a name or constant of absurd size makes one so long.
const MAX_CHARACTERS: usize = 4000;
const MAX_LISTED: usize = 10;

/// A few lines: the file, the place in it, the cause and what to try.
#[derive(Clone, Debug)]
pub struct Error {
    file: Option<String>,
    position: Option<(usize, usize)>,
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { file: None, position: None, message: message.to_string() }
    }

    /// Names the file, or the folder that the named file is in.
    #[must_use]
    pub(crate) fn in_file(self, file: impl Display) -> Self {
        match self.file {
            None => Self { file: Some(file.to_string()), ..self },
            Some(_) => Self { file: Some(file.to_string()), ..Self::new(self) },
        }
    }

    pub(crate) fn unknown_name(what: &str, name: &str, known: &[String]) -> Self {
        let advice = match nearest(name, known.iter().map(String::as_str)) {
            None => "the model has none".to_owned(),
            Some(nearest) if known.len() > MAX_LISTED => format!("did you mean `{nearest}`?"),
            Some(only) if known.len() == 1 => format!("the only one is `{only}`"),
            Some(nearest) => format!("did you mean `{nearest}`? The choices are {}", list(known)),
        };
        Self::new(format!("there is no {what} `{name}`; {advice}"))
    }

    /// The choice with this name.
    pub(crate) fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|choice| choice.0)).join(", ");
            Self::new(format!("unknown {what} {name:?}; the choices are {names}"))
        })
    }

    /// The errors among `diagnostics`, each with its line or layer.
    pub(crate) fn of_diagnostics(diagnostics: &[Diagnostic]) -> Self {
        let is_error = |diagnostic: &&Diagnostic| {
            diagnostic.severity == Severity::Error && !diagnostic.is_silent()
        };
        let errors: Vec<&Diagnostic> = diagnostics.iter().filter(is_error).collect();
        let Some(first) = errors.first() else { return Self::new("a pass failed") };
        let describe = |error: &&Diagnostic| match error.loc.layer_name() {
            Some(layer) => format!("node `{layer}`: {}", error.message),
            None => error.message.clone(),
        };
        let mut lines: Vec<String> = errors.iter().take(MAX_LISTED).map(describe).collect();
        if errors.len() > MAX_LISTED {
            lines.push(format!("and {} more", errors.len() - MAX_LISTED));
        }
        let position = first.loc.position().filter(|_| first.loc.layer_name().is_none());
        let position = position.map(|(_, line, column)| (line as usize, column as usize));
        Self { position, ..Self::new(lines.join("\n")) }
    }
}

/// The first few names, quoted.
pub(crate) fn list(names: &[String]) -> String {
    let shown: Vec<String> =
        names.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::of_diagnostics(&[diagnostic])
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let text = error.to_string();
        Self::new(text.split(" (os error").next().unwrap_or_default())
    }
}

impl From<tfmill_wire::Error> for Error {
    fn from(error: tfmill_wire::Error) -> Self {
        match error.place() {
            tfmill_wire::Place::Text { line, column } => {
                Self { position: Some((line, column)), ..Self::new(error.message()) }
            }
            _ => Self::new(error),
        }
    }
}

impl From<tfmill_model_tensorflow::Error> for Error {
    fn from(error: tfmill_model_tensorflow::Error) -> Self {
        use tfmill_model_tensorflow::Error::{Invalid, UnknownName};
        match error {
            Invalid(message) => Self::new(message),
            UnknownName { what, name, known } => Self::unknown_name(what, &name, &known),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (&self.file, self.position) {
            (Some(file), Some((line, column))) => format!("{file}:{line}:{column}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some((line, column))) => format!("{line}:{column}: "),
            (None, None) => String::new(),
        };
        let message = String::from_iter(self.message.chars().take(MAX_CHARACTERS));
        f.write_str(&escaped(&(place + &message)))
    }
}

/// Names from a model are escaped, so that they cannot steer a terminal.
pub(crate) fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        match character.is_control() && character != '\n' {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
    }
    safe
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::new(format!($($message)+)))
    };
}

pub(crate) use bail;
