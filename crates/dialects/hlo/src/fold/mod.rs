//! The folds of `mhlo`. `stablehlo` has none.

mod constants;

use tfmill_ir::{Attr, Editor, Folded, Op, Value, sym};

use crate::mhlo;
use crate::recognize::{Reducer, Window};

pub fn fold(ed: &mut Editor, op: Op) -> Option<Folded> {
    if op.is(mhlo::Iota) {
        let length = op.ty().dim(op.int_attr(sym!("iota_dimension"))? as usize)?;
        op.ty().static_shape().filter(|_| length == 1)?;
        return Attr::splat(op.ty(), 0.0).map(Into::into);
    }
    let x = op.operands().next().filter(|_| op.result_count() == 1)?;
    if let Some(same) = existing_value(op, x).filter(|same| same.ty() == op.ty()) {
        return Some(same.into());
    }
    if let Some(inner) = x.def_of(mhlo::Reshape).filter(|_| op.is(mhlo::Reshape)) {
        ed.set_operand(op, 0, inner.operand(0));
        return Some(Folded::InPlace);
    }
    let tensor =
        constants::result(op).filter(|tensor| Some(tensor.dtype()) == op.ty().storage())?;
    (Some(tensor.shape()) == op.ty().static_shape()).then(|| Attr::dense(op.ty(), tensor).into())
}

fn is_all(x: Value, number: f64) -> bool {
    x.constant_tensor().and_then(|tensor| tensor.splat_value()) == Some(number)
}

/// A value that equals the result of `op`, provided that it has the same type.
fn existing_value(op: Op, x: Value) -> Option<Value> {
    let list = |name: &str| op.ints_attr(name.into()).unwrap_or_default();
    let is_boolean = op.ty().element().bit_width() == Some(1);
    let beside = |number: f64| {
        let [a, b] = op.operand_array()?;
        [(a, b), (b, a)].into_iter().find(|&(_, other)| is_all(other, number)).map(|pair| pair.0)
    };
    let filled_with = |number: f64| op.operands().find(|&operand| is_all(operand, number));
    match op.kind() {
        mhlo::Convert | mhlo::Copy | mhlo::Reshape => Some(x),
        // A constant of another dialect becomes one of this.
        mhlo::Slice if x.constant().is_some() && x.def_of(mhlo::Constant).is_none() => None,
        mhlo::Broadcast | mhlo::Slice => x.ty().static_shape().map(|_| x),
        mhlo::BroadcastInDim => list("broadcast_dimensions").is_sorted().then_some(x),
        mhlo::Concatenate => (op.operand_count() == 1).then_some(x),
        mhlo::Transpose => list("permutation").is_sorted().then_some(x),
        mhlo::Pad => {
            let amounts = ["edge_padding_low", "edge_padding_high", "interior_padding"].map(list);
            amounts.iter().flatten().all(|&amount| amount == 0).then_some(x)
        }
        mhlo::ReduceWindow => {
            let window = Window::of(op).filter(|_| Reducer::of(op) == Some(Reducer::Sum))?;
            let is_idle = (0..window.sizes.len()).all(|axis| window.is_idle(axis));
            (is_idle && is_all(op.operand(1), 0.0)).then_some(x)
        }
        mhlo::Reverse => {
            list("dimensions").iter().all(|&axis| x.ty().dim(axis as usize) == Some(1)).then_some(x)
        }
        mhlo::Add | mhlo::Xor => beside(0.0),
        mhlo::Multiply => beside(1.0),
        mhlo::And | mhlo::Or if x == op.operand(1) => Some(x),
        mhlo::And => filled_with(0.0).or_else(|| beside(if is_boolean { 1.0 } else { -1.0 })),
        mhlo::Or => beside(0.0).or_else(|| filled_with(if is_boolean { 1.0 } else { -1.0 })),
        mhlo::Select if op.operand(1) == op.operand(2) || is_all(x, 1.0) => Some(op.operand(1)),
        mhlo::Select => is_all(x, 0.0).then(|| op.operand(2)),
        mhlo::DynamicUpdateSlice => {
            let update = op.operand(1);
            let covers_all = op.operands().skip(2).all(|start| is_all(start, 0.0));
            match update.ty().element_count()? {
                0 => Some(x),
                _ => covers_all.then_some(update),
            }
        }
        mhlo::GetTupleElement => {
            x.def_of(mhlo::Tuple)?.operands().get(op.int_attr(sym!("index"))? as usize)
        }
        mhlo::Real => Some(x.def_of(mhlo::Complex)?.operand(0)),
        mhlo::Imag => Some(x.def_of(mhlo::Complex)?.operand(1)),
        mhlo::Complex => {
            let whole = x.def_of(mhlo::Real)?.operand(0);
            (op.operand(1).def_of(mhlo::Imag)?.operand(0) == whole).then_some(whole)
        }
        _ => None,
    }
}
