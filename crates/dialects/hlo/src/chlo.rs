//! The `chlo` dialect: ops that broadcast by themselves, and functions that XLA takes apart.

use tfmill_ir::schema::Inlining;
use tfmill_ir::{Attr, Dialect, Editor, Folded, Op, Type, sym};

macro_rules! broadcasting {
    ($($words:literal)?) => {
        concat!(
            "(lhs: tensor, rhs: tensor) <broadcast_dimensions?: dims> -> (result: tensor) pure form(full) ",
            $($words)?
        )
    };
}

macro_rules! function {
    () => {
        "(operands*: tensor) -> (result: tensor) pure elementwise form(arrow)"
    };
}

tfmill_ir::ops! { slot 34;
    Acos "acos" function!();
    Acosh "acosh" function!();
    Asin "asin" function!();
    Asinh "asinh" function!();
    Atan "atan" function!();
    Atanh "atanh" function!();
    BesselI1e "bessel_i1e" function!();
    BroadcastAdd "broadcast_add" broadcasting!("commutative");
    BroadcastAnd "broadcast_and" broadcasting!("commutative");
    BroadcastAtan2 "broadcast_atan2" broadcasting!();
    BroadcastCompare "broadcast_compare" "(lhs: tensor, rhs: tensor) <broadcast_dimensions?: dims, comparison_direction: comparison_direction, compare_type?: comparison_type> -> (result: tensor) pure form(full)";
    BroadcastComplex "broadcast_complex" broadcasting!();
    BroadcastDivide "broadcast_divide" broadcasting!();
    BroadcastMaximum "broadcast_maximum" broadcasting!("commutative");
    BroadcastMinimum "broadcast_minimum" broadcasting!("commutative");
    BroadcastMultiply "broadcast_multiply" broadcasting!("commutative");
    BroadcastNextAfter "broadcast_next_after" broadcasting!();
    BroadcastOr "broadcast_or" broadcasting!("commutative");
    BroadcastPolygamma "broadcast_polygamma" broadcasting!();
    BroadcastPower "broadcast_power" broadcasting!();
    BroadcastRemainder "broadcast_remainder" broadcasting!();
    BroadcastSelect "broadcast_select" "(pred: tensor, on_true: tensor, on_false: tensor) -> (result: tensor) pure form(full)";
    BroadcastShiftLeft "broadcast_shift_left" broadcasting!();
    BroadcastShiftRightArithmetic "broadcast_shift_right_arithmetic" broadcasting!();
    BroadcastShiftRightLogical "broadcast_shift_right_logical" broadcasting!();
    BroadcastSubtract "broadcast_subtract" broadcasting!();
    BroadcastXor "broadcast_xor" broadcasting!("commutative");
    BroadcastZeta "broadcast_zeta" broadcasting!();
    Conj "conj" function!();
    Constant "constant" "<value: elements> -> (output: tensor) pure constant";
    ConstantLike "constant_like" "(operand: tensor) <value: any> -> (result: tensor) pure";
    Cosh "cosh" function!();
    Digamma "digamma" function!();
    Erf "erf" function!();
    ErfInv "erf_inv" function!();
    Erfc "erfc" function!();
    IsInf "is_inf" function!();
    IsNegInf "is_neg_inf" function!();
    IsPosInf "is_pos_inf" function!();
    Lgamma "lgamma" function!();
    NextAfter "next_after" function!();
    Polygamma "polygamma" function!();
    Sinh "sinh" function!();
    Square "square" function!();
    Tan "tan" function!();
    TopK "top_k" "(operand: tensor) <k: i64> -> (values: tensor, indices: tensor) pure named_results";
    Zeta "zeta" function!();
}

pub static DIALECT: Dialect = Dialect {
    name: "chlo",
    slot: SLOT,
    rows: ROWS,
    attr_constraint: crate::attrs::constraint,
    configure: |info| {
        if info.has_tag("elementwise") {
            info.verifiers.push(|op| {
                let count = 1 + usize::from(matches!(op.kind(), NextAfter | Polygamma | Zeta));
                tfmill_ir::ensure!(op, op.operand_count() == count, "expected {count} operands");
                Ok(())
            });
        }
    },
    folders: &[&[(ConstantLike, fold_constant_like)]],
    materialize_constant: |ed, value, ty, loc| {
        Some(Constant.at(loc).attr(sym!("value"), value).result(ty).create(ed))
    },
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

/// A splat of the number that a `constant_like` holds.
pub fn filled_like(op: Op, ty: Type) -> Option<Attr> {
    let (value, shape) = (op.attr(sym!("value"))?, ty.static_shape()?);
    match value.as_int() {
        Some(integer) => {
            let scalar = tfmill_ir::Tensor::from_ints(ty.storage()?, &[], [integer]);
            Some(Attr::dense(ty, scalar.splat_to(shape)?))
        }
        None => Attr::splat(ty, value.as_float()?),
    }
}

fn fold_constant_like(_: &mut Editor, op: Op) -> Option<Folded> {
    filled_like(op, op.ty()).map(Folded::from)
}
