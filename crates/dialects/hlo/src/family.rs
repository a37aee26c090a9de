//! Tells the twin dialects apart, and goes from one to the other.

use tfmill_ir::{Attr, Editor, Loc, Op, OpKind, Parametric, Region, Type, Value, sym};

use crate::{mhlo, stablehlo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Stable,
    Mhlo,
}

static TOKENS: [Parametric; 2] =
    [Parametric::simple("stablehlo", "token"), Parametric::simple("mhlo", "token")];

/// The row of an op that both twins have.
fn shared_row(kind: OpKind) -> Option<u32> {
    let row = |first: OpKind| {
        kind.id().checked_sub(first.id()).filter(|&row| (row as usize) < stablehlo::ROWS.len())
    };
    row(stablehlo::Abs).or(row(mhlo::Abs))
}

/// The `stablehlo` op that `kind` is, or is the twin of. Any other kind stays as it is.
pub fn stable_kind(kind: OpKind) -> OpKind {
    Family::Stable.kind(kind)
}

impl Family {
    pub fn of(kind: OpKind) -> Option<Self> {
        match kind.info().dialect_name {
            "stablehlo" => Some(Self::Stable),
            "mhlo" => Some(Self::Mhlo),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        TOKENS[self as usize].dialect
    }

    /// This family's version of an op that both have.
    pub fn kind(self, kind: OpKind) -> OpKind {
        let slot = if self == Self::Stable { stablehlo::SLOT } else { mhlo::SLOT };
        shared_row(kind).map_or(kind, |row| OpKind::of_row(slot, row))
    }

    /// A list of axes or sizes: `array<i64: ...>` in `stablehlo`, and `dense<...>` in `mhlo`.
    pub fn dims(self, values: &[i64]) -> Attr {
        match self {
            Self::Stable => Attr::dense_array(Type::i64(), values),
            Self::Mhlo => Attr::dense_ints(Type::i64(), &[values.len() as i64], values),
        }
    }

    pub fn flags(self, values: &[i64]) -> Attr {
        match self {
            Self::Stable => Attr::dense_array(Type::i1(), values),
            Self::Mhlo => Attr::dense_ints(Type::i1(), &[values.len() as i64], values),
        }
    }

    pub fn token(self) -> Type {
        Type::dialect(&TOKENS[self as usize], &[])
    }

    /// # Panics
    /// If `value` has no type.
    pub fn constant(self, ed: &mut Editor, loc: Loc, value: Attr) -> Value {
        self.kind(stablehlo::Constant)
            .at(loc)
            .attr(sym!("value"), value)
            .results(value.ty())
            .value(ed)
    }

    pub(crate) fn materialize(
        self,
        ed: &mut Editor,
        value: Attr,
        ty: Type,
        loc: Loc,
    ) -> Option<Op> {
        (value.ty() == Some(ty) && ty.is_tensor()).then(|| self.constant(ed, loc, value).def())?
    }
}

/// Only `mhlo` has the trait, since no pass is to reorder the operands of a `stablehlo` op.
pub(crate) fn is_commutative(op: Op) -> bool {
    Family::Mhlo.kind(op.kind()).info().traits.contains(tfmill_ir::Traits::COMMUTATIVE)
}

/// The op of a region that only applies it to its arguments, in their order or, if that makes no
/// difference, in the other.
pub fn only_op(region: Region) -> Option<Op> {
    let block = region.only_block()?;
    let (op, end) = (block.first()?, block.last()?);
    let is_swapped = is_commutative(op) && op.operands().rev().eq(block.arguments());
    let takes_arguments = op.operands().eq(block.arguments()) || is_swapped;
    (op.next() == Some(end) && takes_arguments && end.operands().eq(op.results())).then_some(op)
}
