//! Leaves broadcasting to the ops that do it for free.
//!
//! `add(%a, broadcast_to(%b))` becomes `add(%a, %b)`, and so for `fill` and for constants with equal
//! elements. A broadcast that cannot go moves after its user, which then has less to compute.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::types::broadcast_shapes;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, Result, Rule, Type, Value, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "tfl-optimize-broadcast-like",
    "Folds explicit broadcasts into their users.",
    run,
)
.options(&[PassOption::new(
    "unsafe-fuse-dynamic-shaped-broadcast",
    "false",
    "Assume that dynamic sizes of the other operands are the broadcast's.",
)]);

/// Kernels broadcast over at most this many axes, and those that select over one more.
const MOST_AXES: usize = 4;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let trusts_dynamic: bool = cx.option("unsafe-fuse-dynamic-shaped-broadcast")?;
    let rules = RuleSet::new().with_closure(None, 2, move |ed, op| fuse(ed, op, trusts_dynamic));
    apply_greedily(
        cx,
        function,
        &rules.with(&[
            Rule::for_any_op(postpone),
            rule(tfl::BatchMatMul, fuse_into_product),
            rule(tfl::Sum, postpone_past_sum),
        ]),
        Greedy::BOTTOM_UP,
    );
    Ok(())
}

fn broadcasts_operands(op: Op) -> bool {
    let is_comparison = matches!(op.kind(), tfl::Equal | tfl::NotEqual | tfl::SelectV2);
    // The first `select` lines a vector of conditions up with the first axis, not the last.
    let is_plain_select = || op.is(tfl::Select) && op.operand(0).ty().shape() == op.ty().shape();
    op.dialect_name() == "tfl"
        && (is_comparison
            || op.info().has_tag("broadcasts") && !op.is(tfl::Select)
            || is_plain_select())
}

/// The shape of `op`'s result if operand `index` had the shape `smaller`.
fn shape_with(op: Op, index: usize, smaller: &[i64]) -> Option<Vec<i64>> {
    let mut others = op.operands().types().enumerate().filter(|&(at, _)| at != index);
    others.try_fold(smaller.to_vec(), |all, (_, ty)| {
        Some(broadcast_shapes(&all, ty.shape()?)?.to_vec())
    })
}

fn fuse(ed: &mut Editor, op: Op, trusts_dynamic: bool) -> Option<()> {
    broadcasts_operands(op).then_some(())?;
    let shape = if trusts_dynamic { op.ty().shape() } else { op.ty().static_shape() }?;
    let smaller = |index: usize| {
        let operand = op.operand(index);
        let source = match operand.def()?.kind() {
            tfl::BroadcastTo => operand.def()?.operand(0),
            tfl::Fill => operand.def()?.operand(1),
            _ => operand
                .constant_tensor()
                .filter(|tensor| tensor.is_splat() && tensor.rank() > 0)
                .map(|_| operand)?,
        };
        let own = if source == operand { &[] } else { source.ty().shape()? };
        let selects = matches!(op.kind(), tfl::Select | tfl::SelectV2);
        (shape.len() <= MOST_AXES + usize::from(selects) && shape_with(op, index, own)? == shape)
            .then_some((index, source))
    };
    let (index, mut source) = (0..op.operand_count()).find_map(smaller)?;
    if source == op.operand(index) {
        let scalar = source.constant_tensor()?.splat_to(&[])?;
        source = arith::constant(
            ed,
            op.loc(),
            Attr::dense(source.constant()?.ty()?.with_shape(&[]), scalar),
        );
    }
    ed.set_operand(op, index, source);
    if op.is(tfl::Select) {
        tfl::SelectV2.at(op.loc()).operands(op.operands()).replace(ed, op);
    }
    Some(())
}

/// A batched product broadcasts all but the last two axes.
fn fuse_into_product(ed: &mut Editor, op: Op) -> Option<()> {
    let split = |x: Value| x.ty().static_shape()?.split_last_chunk::<2>();
    let (index, source) = [0, 1].into_iter().find_map(|index| {
        let source = op.operand(index).def_of(tfl::BroadcastTo)?.operand(0);
        let ((own, matrix), (other, _)) = (split(source)?, split(op.operand(1 - index))?);
        let is_implied = matrix == split(op.operand(index))?.1
            && *broadcast_shapes(own, other)? == *split(op.result(0))?.0;
        is_implied.then_some((index, source))
    })?;
    ed.set_operand(op, index, source);
    Some(())
}

fn is_element_wise(op: Op) -> bool {
    matches!(
        op.kind(),
        tfl::Abs
            | tfl::Cast
            | tfl::Ceil
            | tfl::ComplexAbs
            | tfl::Cos
            | tfl::Dequantize
            | tfl::Elu
            | tfl::Exp
            | tfl::Floor
            | tfl::HardSwish
            | tfl::Imag
            | tfl::Log
            | tfl::LogicalNot
            | tfl::Logistic
            | tfl::Neg
            | tfl::Real
            | tfl::Relu
            | tfl::Relu6
            | tfl::Round
            | tfl::Rsqrt
            | tfl::Sign
            | tfl::Sin
            | tfl::Sqrt
            | tfl::Square
            | tfl::Tanh
            | tfl::ZerosLike
    )
}

/// `f(broadcast_to(x), y)` becomes `broadcast_to(f(x, y))`.
fn postpone(ed: &mut Editor, op: Op) -> Option<()> {
    let is_binary =
        op.operand_count() == 2 && broadcasts_operands(op) && op.ty().rank()? <= MOST_AXES;
    (is_binary || is_element_wise(op)).then_some(())?;
    let (index, broadcast) = op
        .operands()
        .enumerate()
        .find_map(|(index, operand)| Some((index, operand.def_of(tfl::BroadcastTo)?)))?;
    let (source, shape) = (broadcast.operand(0), op.ty().static_shape()?);
    let smaller = shape_with(op, index, source.ty().static_shape()?)
        .filter(|_| broadcast.ty().shape() == Some(shape))?;

    let mut operands = op.operands().to_vec();
    operands[index] = source;
    let narrow = ed.rebuild(op, &operands, &[op.ty().with_shape(&smaller)]);
    tfl::BroadcastTo
        .at(op.loc())
        .operands([narrow.result(0), broadcast.operand(1)])
        .replace(ed, op);
    Some(())
}

/// The same for a sum over axes that the broadcast leaves alone.
fn postpone_past_sum(ed: &mut Editor, sum: Op) -> Option<()> {
    let source: Value = sum.operand(0).def_of(tfl::BroadcastTo)?.operand(0);
    let (before, after, result) = (
        source.ty().static_shape()?,
        sum.operand(0).ty().static_shape()?,
        sum.ty().static_shape()?,
    );
    let rank = Some(before.len()).filter(|&rank| rank == after.len() && rank > 0)?;
    let axes: Vec<usize> = sum
        .operand(1)
        .constant_ints()?
        .iter()
        .map(|axis| axis.rem_euclid(rank as i64) as usize)
        .collect();
    axes.iter().all(|&axis| before[axis] == after[axis]).then_some(())?;

    let size = |axis: usize| {
        if axes.contains(&axis) {
            sum.flag(sym!("keep_dims")).then_some(1)
        } else {
            Some(before[axis])
        }
    };
    let smaller: Vec<i64> = (0..rank).filter_map(size).collect();
    let narrow = ed.rebuild(sum, &[source, sum.operand(1)], &[sum.ty().with_shape(&smaller)]);
    let shape = arith::constant(
        ed,
        sum.loc(),
        Attr::dense_ints(Type::i32(), &[result.len() as i64], result),
    );
    tfl::BroadcastTo.at(sum.loc()).operands([narrow.result(0), shape]).replace(ed, sum);
    Some(())
}
