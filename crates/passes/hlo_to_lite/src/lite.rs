//! The attributes of the `tfl` ops that several passes make.

use tfmill_dialect_hlo::dimensions::Sliding;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, NewOp, Type, sym};

pub fn int(value: i64) -> Attr {
    Attr::int(value, Type::i32())
}

pub fn without_activation(new: NewOp) -> NewOp {
    new.attr(tfl::attrs::activation(), "NONE")
}

pub fn concatenation(new: NewOp, axis: i64) -> NewOp {
    without_activation(new).attr(sym!("axis"), int(axis))
}

/// The masks of a `strided_slice` that takes its bounds as they are.
pub fn without_masks(new: NewOp) -> NewOp {
    MASKS.iter().fold(new.attr(sym!("offset"), false), |new, &mask| new.attr(mask.into(), int(0)))
}

const MASKS: [&str; 5] =
    ["begin_mask", "ellipsis_mask", "end_mask", "new_axis_mask", "shrink_axis_mask"];

/// Sets an attribute for each of the two or three spatial axes. `name` has `{}` for the letter.
fn along_each(new: NewOp, name: &str, values: impl DoubleEndedIterator<Item = i64>) -> NewOp {
    let named = ["w", "h", "d"].into_iter().zip(values.rev());
    named.fold(new, |new, (letter, value)| {
        new.attr(name.replace("{}", letter).as_str().into(), int(value))
    })
}

pub fn strided(new: NewOp, padding: &str, strides: impl DoubleEndedIterator<Item = i64>) -> NewOp {
    along_each(without_activation(new).attr(sym!("padding"), padding), "stride_{}", strides)
}

pub fn convolving(new: NewOp, padding: &str, sliding: &[Sliding]) -> NewOp {
    let new = strided(new, padding, sliding.iter().map(|axis| axis.stride));
    along_each(new, "dilation_{}_factor", sliding.iter().map(|axis| axis.window_dilation))
}

/// `sizes` and `sliding` have an entry for each of the four axes.
pub fn pooling(new: NewOp, padding: &str, sizes: &[i64], sliding: &[Sliding]) -> NewOp {
    strided(new, padding, sliding[1..3].iter().map(|axis| axis.stride))
        .attr(sym!("filter_height"), int(sizes[1]))
        .attr(sym!("filter_width"), int(sizes[2]))
}
