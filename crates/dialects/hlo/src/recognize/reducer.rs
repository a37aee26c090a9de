//! What the body of a reduction does with two elements.

use tfmill_ir::{Op, Type};

use crate::{only_op, stable_kind, stablehlo as hlo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reducer {
    All,
    Any,
    Max,
    Min,
    Product,
    Sum,
}

impl Reducer {
    /// That of a `reduce` or a `reduce_window` with one result.
    pub fn of(op: Op) -> Option<Self> {
        let body = only_op(op.region(0)).filter(|_| op.result_count() == 1)?;
        Some(match (stable_kind(body.kind()), op.ty().element() == Type::i1()) {
            (hlo::And | hlo::Minimum | hlo::Multiply, true) => Self::All,
            (hlo::Add | hlo::Maximum | hlo::Or, true) => Self::Any,
            (hlo::Add, _) => Self::Sum,
            (hlo::Multiply, _) => Self::Product,
            (hlo::Maximum, _) => Self::Max,
            (hlo::Minimum, _) => Self::Min,
            _ => return None,
        })
    }

    /// The number that changes no other.
    pub fn neutral(self, element: Type) -> f64 {
        let highest = match element.bit_width() {
            Some(width) if element.is_int() => {
                2f64.powi(width as i32 - i32::from(!element.is_unsigned())) - 1.0
            }
            _ => f64::INFINITY,
        };
        match self {
            Self::All | Self::Product => 1.0,
            Self::Any | Self::Sum => 0.0,
            Self::Max if element.is_unsigned() => 0.0,
            Self::Max => -highest - 1.0,
            Self::Min => highest,
        }
    }
}
