//! The lowerings that upstream leaves to XLA's kernels. They need static or bounded shapes.
//!
//! Upstream compiles a kernel to a computation of its own and inlines that. It shows: constants are
//! copied, and ops come in the order of a walk from the results. This does the same.

mod arrays;
mod boxes;
mod formulas;
mod layers;
mod matrices;
mod ordering;
mod partitioning;
mod random;
mod singular_values;

use tfmill_dialect_standard::tensor;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, HashMap, HashSet, Op, OpKind, Point, Value};

use crate::builder::{Hlo, Lowering, Style, Table, is_number};

pub const TABLES: &[Table] = &[
    arrays::TABLE,
    boxes::TABLE,
    formulas::TABLE,
    layers::TABLE,
    matrices::TABLE,
    ordering::TABLE,
    partitioning::TABLE,
    random::TABLE,
    singular_values::TABLE,
];

/// These keep their pattern even where kernels come first.
#[rustfmt::skip]
pub const NEVER_PREFERRED: &[OpKind] = &[
    tf::Abs, tf::Atan, tf::Ceil, tf::Cos, tf::CrossReplicaSum, tf::DiagPart, tf::Einsum, tf::Exp,
    tf::Expm1, tf::Floor, tf::FusedBatchNormGrad, tf::FusedBatchNormGradV2,
    tf::FusedBatchNormGradV3, tf::FusedBatchNormV2, tf::FusedBatchNormV3, tf::IFFT, tf::Imag,
    tf::InfeedDequeueTuple, tf::IsFinite, tf::IsInf, tf::Lgamma, tf::Log1p, tf::MatrixDiagPartV3,
    tf::Mod, tf::OutfeedEnqueueTuple, tf::RandomShuffle, tf::Real, tf::Relu, tf::Relu6,
    tf::ReluGrad, tf::Rsqrt, tf::Select, tf::Sigmoid, tf::Sign, tf::Sqrt, tf::Tan, tf::Tanh,
    tf::XlaConv, tf::XlaConvV2, tf::XlaDot, tf::XlaDotV2, tf::XlaEinsum, tf::XlaReduceScatter,
    tf::XlaReduceWindow, tf::XlaRngBitGenerator, tf::XlaScatter, tf::XlaSelectAndScatter,
    tf::XlaSharding, tf::XlaSort, tf::XlaVariadicReduceV2, tf::XlaVariadicSort,
];

/// The operands that decide a shape.
#[rustfmt::skip]
fn constant_operands(op: Op) -> std::ops::Range<usize> {
    match op.kind() {
        tf::ParameterizedTruncatedNormal | tf::RandomStandardNormal | tf::RandomUniform | tf::RandomUniformInt
        | tf::TruncatedNormal => 0..1,
        tf::All | tf::Any | tf::ArgMax | tf::ArgMin | tf::Max | tf::Mean | tf::Min | tf::MirrorPad | tf::Multinomial
        | tf::Prod | tf::ReverseV2 | tf::SparseToDense | tf::Sum | tf::Transpose | tf::XlaSetBound
        | tf::XlaSetDynamicDimensionSize => 1..2,
        tf::NonMaxSuppressionV4 => 2..3,
        tf::XlaPad => 2..5,
        tf::ConcatV2 => op.operand_count() - 1..op.operand_count(),
        _ => 0..0,
    }
}

pub fn names_a_symbol(op: Op) -> bool {
    let mut found = false;
    op.for_each_symbol_ref(&mut |_| found = true);
    found
}

/// `x` before a cast that only forgets its sizes or their bounds.
fn bounded(x: Value) -> Option<Value> {
    let is_bounded =
        |x: &Value| x.ty().static_shape().is_some() || Hlo::bounds_of(x.ty()).is_some();
    Some(x)
        .filter(is_bounded)
        .or_else(|| Some(x.def_of(tensor::Cast)?.operand(0)).filter(is_bounded))
}

fn objection(op: Op) -> Option<String> {
    let has_symbol = names_a_symbol(op);
    let is_bounded = |x: Value| bounded(x).is_some_and(|source| source == x || !has_symbol);
    if let Some(x) = op.operands().find(|&x| !is_bounded(x)) {
        return Some(format!("lowering requires bounded tensor operands '{}'", x.ty()));
    }
    if has_symbol {
        return Some("ops with symbol references are not supported".into());
    }
    if let Some(ty) = op.operands().types().find(|&ty| !is_number(ty) && !types::is_quantized(ty)) {
        return Some(format!("skipping legalization due to unsupported type '{ty}'"));
    }
    let index = constant_operands(op).find(|&index| op.operand(index).constant().is_none())?;
    Some(format!(
        "compilation to HLO failed: INVALID_ARGUMENT: Input {index} to node `{}` with op {} must be a compile-time constant.",
        op.name(),
        op.info().short_name(),
    ))
}

/// Says in a remark why `op` cannot have a kernel, unless `is_quiet`.
pub fn apply(ed: &mut Editor, op: Op, lowering: Lowering, is_quiet: bool) -> Option<()> {
    if let Some(reason) = objection(op) {
        if !is_quiet {
            ed.emit(op.remark(reason));
        }
        return None;
    }
    op.operands().chain(op.results()).all(|x| is_number(x.ty())).then_some(())?;
    let given = op.operands().to_vec();
    Hlo::rewrite(ed, op, Style::Kernel, |h, op| {
        h.edit(|ed| ed.set_operands(op, given.iter().filter_map(|&x| bounded(x))));
        let before = op.prev();
        let results = lowering(h, op)?;
        copy_constants(h, &made_since(before, op));
        h.edit(|ed| reorder(ed, &made_since(before, op), &results, op));
        Some(results)
    })?;
    for cast in given.into_iter().filter_map(|x| x.def_of(tensor::Cast)) {
        if !cast.is_erased() && cast.is_unused() {
            ed.erase(cast);
        }
    }
    Some(())
}

fn made_since(before: Option<Op>, op: Op) -> Vec<Op> {
    let mut made: Vec<Op> = std::iter::successors(op.prev(), |op| op.prev())
        .take_while(|&op| Some(op) != before)
        .collect();
    made.reverse();
    made
}

/// A constant of its own, with one element if all are equal.
fn copy_of(h: &Hlo, constant: Value) -> Option<Value> {
    let tensor = constant.constant_tensor()?;
    if !tensor.is_splat() || tensor.len() < 2 {
        return Some(h.constant(constant.constant()?));
    }
    let scalar =
        tfmill_ir::Tensor::from_bytes(tensor.dtype(), &[], tensor.element(0).to_vec().into())
            .ok()?;
    Some(h.spread(
        h.constant(Attr::dense(constant.ty().with_shape(&[]), scalar)),
        &[],
        tensor.shape(),
    ))
}

fn copy_constants(h: &Hlo, made: &[Op]) {
    let (own, mut copies): (HashSet<Op>, _) = (made.iter().copied().collect(), HashMap::default());
    for operand in made.iter().flat_map(|op| op.operand_uses()) {
        let value = operand.value();
        if value.def().is_some_and(|def| !own.contains(&def))
            && let Some(copy) = *copies.entry(value).or_insert_with(|| copy_of(h, value))
        {
            h.edit(|ed| ed.set_use(operand, copy));
        }
    }
}

/// Puts each op just after those that it needs. What no result needs comes first.
fn reorder(ed: &mut Editor, made: &[Op], results: &[Value], anchor: Op) {
    let mut waiting: HashSet<Op> = made.iter().copied().collect();
    let needed: Vec<Op> = results.iter().filter_map(|result| result.def()).collect();
    let unused = made.iter().copied().filter(|op| op.is_unused() && !needed.contains(op));
    let mut stack: Vec<(Op, bool)> =
        unused.chain(needed.iter().copied()).rev().map(|op| (op, false)).collect();
    while let Some((op, is_ready)) = stack.pop() {
        if is_ready {
            ed.move_op(op, Point::Before(anchor));
        } else if waiting.remove(&op) {
            stack.push((op, true));
            let inputs: Vec<Value> =
                op.operands().chain(op.regions().flat_map(|region| region.captures())).collect();
            stack.extend(inputs.into_iter().rev().filter_map(Value::def).map(|def| (def, false)));
        }
    }
}
