//! Matches trees of elementwise ops, of either twin, against formulas that are written as data.

use tfmill_dialect_hlo::attrs::case_of;
use tfmill_dialect_hlo::{stable_kind, stablehlo as hlo};
use tfmill_ir::{Op, OpKind, Traits, Value, sym};

use crate::axes::number;

pub enum Formula {
    /// Any value, and the same one wherever this number comes.
    Unknown(usize),
    /// A constant that is full of this number.
    Number(f64),
    /// The same for an irrational number, which need not be given to all of its digits.
    Near(f64),
    /// The operands of a commutative op may come in either order.
    Apply(OpKind, &'static [Formula]),
    Compare(&'static str, &'static [Formula]),
    AnyOf(&'static [Formula]),
}

type Bindings<const N: usize> = [Option<Value>; N];

impl Formula {
    /// The values of the `N` unknowns.
    pub fn solve<const N: usize>(&self, value: Value) -> Option<[Value; N]> {
        let bound = self.bind(value, [None; N])?;
        bound.into_iter().flatten().collect::<Vec<_>>().try_into().ok()
    }

    fn bind<const N: usize>(&self, value: Value, mut bound: Bindings<N>) -> Option<Bindings<N>> {
        let def = |kind| value.def().filter(|op| stable_kind(op.kind()) == kind);
        match *self {
            Self::Unknown(index) => (*bound[index].get_or_insert(value) == value).then_some(bound),
            Self::Number(wanted) => (number(value)? == wanted).then_some(bound),
            Self::Near(wanted) => {
                let float = value.ty().element().float_kind()?;
                let nearest = float.decode(float.encode(wanted));
                ((number(value)? - nearest).abs() < 1e-5).then_some(bound)
            }
            Self::Apply(kind, parts) => {
                let op = def(kind)?;
                bind_operands(op, parts, op.has(Traits::COMMUTATIVE), bound)
            }
            Self::Compare(direction, parts) => {
                let op = def(hlo::Compare).filter(|&op| direction_of(op) == Some(direction))?;
                bind_operands(op, parts, matches!(direction, "EQ" | "NE"), bound)
            }
            Self::AnyOf(choices) => choices.iter().find_map(|choice| choice.bind(value, bound)),
        }
    }
}

fn bind_operands<const N: usize>(
    op: Op,
    parts: &[Formula],
    is_commutative: bool,
    bound: Bindings<N>,
) -> Option<Bindings<N>> {
    (op.operand_count() == parts.len()).then_some(())?;
    let in_order = |operands: Vec<Value>| {
        parts.iter().zip(operands).try_fold(bound, |bound, (part, value)| part.bind(value, bound))
    };
    in_order(op.operands().collect())
        .or_else(|| is_commutative.then(|| in_order(op.operands().rev().collect()))?)
}

/// The direction of a comparison, unless it gives NaNs and zeros an order of their own.
pub fn direction_of(compare: Op) -> Option<&'static str> {
    let is_total = case_of(compare, sym!("compare_type")) == Some("TOTALORDER");
    case_of(compare, sym!("comparison_direction")).filter(|_| !is_total)
}
