//! Moves transposes down past the ops that do not care about layout, until they meet and cancel.
//! Models from channels-first frameworks have a pair around every convolution.
//!
//! ```text
//! relu(transpose(x) + c)  =>  transpose(relu(x + c'))
//! ```

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Result, Rule, Tensor, Type, Value, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::build::Build;
use crate::matching::{axes, permutation};

pub const PASS: Pass = Pass::on_functions(
    "mill-sink-transposes",
    "Moves tfl transposes past elementwise ops, pads, joins and reductions.",
    run,
);

/// Kernels broadcast quickly up to this rank.
const MAX_RANK: usize = 4;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(cx, function, &RuleSet::new().with(&[Rule::for_any_op(sink)]), Greedy::TOP_DOWN);
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Elementwise,
    Join,
    Pad,
    Reduction,
}

#[rustfmt::skip]
fn family(op: Op) -> Option<Family> {
    Some(match op.kind() {
        tfl::Abs | tfl::Add | tfl::Div | tfl::Elu | tfl::Exp | tfl::Gelu | tfl::HardSwish
        | tfl::LeakyRelu | tfl::Log | tfl::Logistic | tfl::Maximum | tfl::Minimum | tfl::Mul
        | tfl::Neg | tfl::Relu | tfl::Relu0To1 | tfl::Relu1 | tfl::Relu6 | tfl::Rsqrt | tfl::Sqrt
        | tfl::Square | tfl::SquaredDifference | tfl::Sub | tfl::Tanh => Family::Elementwise,
        tfl::Concatenation => Family::Join,
        tfl::MirrorPad | tfl::Pad | tfl::PadV2 => Family::Pad,
        tfl::Mean | tfl::ReduceMax | tfl::ReduceMin | tfl::Sum => Family::Reduction,
        _ => return None,
    })
}

/// An operand as it is in the layout from before the transpose.
enum Source {
    Value(Value),
    Constant(Tensor),
}

fn source(value: Value, order: &[usize], inverse: &[usize]) -> Option<Source> {
    if let Some(tensor) = value.constant_tensor() {
        if tensor.rank() == 0 {
            return Some(Source::Value(value));
        }
        let shape = [&vec![1; order.len().checked_sub(tensor.rank())?], tensor.shape()].concat();
        let moved = tensor.reshaped(&shape)?.transposed(inverse)?;
        let leading_ones = moved.shape().iter().take_while(|&&size| size == 1).count();
        return moved.reshaped(&moved.shape()[leading_ones..]).map(Source::Constant);
    }
    let transpose =
        value.def_of(tfl::Transpose).filter(|&op| permutation(op).as_deref() == Some(order))?;
    // If any user must keep the transpose, moving it would only make a second one.
    let can_leave = |user: Op| user.is(tfl::Transpose) || family(user).is_some();
    value.users().all(can_leave).then(|| Source::Value(transpose.operand(0)))
}

fn sink(ed: &mut Editor, op: Op) -> Option<()> {
    let family = family(op).filter(|_| op.ty().element() == Type::f32())?;
    let data_count =
        if matches!(family, Family::Pad | Family::Reduction) { 1 } else { op.operand_count() };
    let data = op.operands().slice(..data_count);
    let order = data.clone().find_map(|value| permutation(value.def_of(tfl::Transpose)?))?;
    let mut inverse: Vec<usize> = (0..order.len()).collect();
    inverse.sort_by_key(|&axis| order[axis]);
    let has_constant_part =
        family == Family::Join && data.clone().any(|value| value.constant().is_some());
    (order.len() <= MAX_RANK && !has_constant_part).then_some(())?;
    let mut sources: Vec<Source> =
        data.map(|value| source(value, &order, &inverse)).collect::<Option<_>>()?;

    let (mut attrs, mut kept) = (op.attrs(), order.clone());
    match family {
        Family::Elementwise => {}
        Family::Join => {
            let axis = op.int_attr(sym!("axis"))?.checked_rem_euclid(order.len() as i64)?;
            attrs = attrs.with(sym!("axis"), order[axis as usize] as i32);
        }
        Family::Pad => {
            let paddings =
                op.operand(1).constant_ints().filter(|sizes| sizes.len() == 2 * order.len())?;
            let moved = inverse
                .iter()
                .flat_map(|&axis| [paddings[2 * axis] as i32, paddings[2 * axis + 1] as i32]);
            sources.push(Source::Constant(Tensor::from_vec(
                &[order.len() as i64, 2],
                moved.collect(),
            )));
            sources.extend(op.operands().skip(2).map(Source::Value));
        }
        Family::Reduction => {
            let reduced: Vec<usize> = axes(op)?.into_iter().map(|axis| order[axis]).collect();
            sources.push(Source::Constant(Tensor::vector(&Vec::from_iter(
                reduced.iter().map(|&axis| axis as i32),
            ))));
            if !op.flag(sym!("keep_dims")) {
                kept.retain(|axis| !reduced.contains(axis));
            }
        }
    }

    // Where each axis of the result lies in the result of the moved op.
    let places: Vec<i64> =
        kept.iter().map(|axis| kept.iter().filter(|other| *other < axis).count() as i64).collect();
    let mut shape = vec![0; places.len()];
    let sizes = op.ty().shape().filter(|sizes| sizes.len() == places.len())?;
    places.iter().zip(sizes).for_each(|(&place, &size)| shape[place as usize] = size);

    let b = Build::plain(ed, op);
    let operand = |source| match source {
        Source::Value(value) => value,
        Source::Constant(tensor) => b.tensor(tensor),
    };
    let operands: Vec<Value> = sources.into_iter().map(operand).collect();
    let moved = b.typed(b.op(op.kind(), &operands).attrs(attrs), op.ty().with_shape(&shape));
    match places.is_sorted() {
        true => b.replace(op, moved),
        false => b.replace_with(op, b.op(tfl::Transpose, &[moved, b.ints(&places)])),
    }
}
