//! Why a call has no result.

use std::fmt::Display;

use tfmill_ir::Op;
use tfmill_semantics::Invalid;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// The model itself fails on these inputs.
    Failed,
    /// The interpreter lacks something.
    Unsupported,
    TooManyIterations,
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// The innermost op that was running.
    pub op: Option<Op>,
    pub kind: FaultKind,
    pub message: String,
}

impl Fault {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { op: None, kind: FaultKind::Failed, message: message.to_string() }
    }

    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self { kind: FaultKind::Unsupported, ..Self::new(format!("tfmill cannot run {what}")) }
    }

    pub(crate) fn unknown_op() -> Self {
        Self::unsupported("this kind of op")
    }

    pub(crate) fn at(self, op: Op) -> Self {
        Self { op: self.op.or(Some(op)), ..self }
    }
}

impl From<Invalid> for Fault {
    fn from(invalid: Invalid) -> Self {
        Self::new(invalid)
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

/// Fails with a formatted message unless a condition holds.
macro_rules! check {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Fault::new(format!($($message)+)));
        }
    };
}

pub(crate) use check;
