//! Finds nearest-neighbour upscaling, spelled as a gather of rows and then one of columns.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::Build;
use crate::matching::permutation;

pub static RULES: &[Rule] = &[rule(tfl::Transpose, upscaling)];

/// The `x` of a transpose by `order` of `x` with each slice of its first axis twice.
fn doubled(transpose: Op, order: [usize; 4]) -> Option<Value> {
    let [x, indices] = transpose.operand(0).def_of(tfl::GatherNd)?.operand_array()?;
    let count = 2 * x.ty().static_shape()?.first()?;
    let doubles = indices.ty().shape()? == [count, 1]
        && indices.constant_ints()?.into_iter().eq((0..count).map(|index| index / 2));
    (doubles && permutation(transpose)? == order).then_some(x)
}

fn upscaling(ed: &mut Editor, op: Op) -> Option<()> {
    let x = doubled(doubled(op, [1, 2, 0, 3])?.def_of(tfl::Transpose)?, [2, 1, 0, 3])?;
    let &[height, 1, width, channels] = x.ty().static_shape()? else { return None };
    (x.ty().element() == Type::f32()).then_some(())?;
    let b = Build::lite(ed, op);
    let image = b.reshaped(x, &[1, height, width, channels]);
    let resize = b.op(tfl::ResizeNearestNeighbor, &[image, b.ints(&[2 * height, 2 * width])]);
    b.replace_with(
        op,
        resize.attr(sym!("align_corners"), false).attr(sym!("half_pixel_centers"), false),
    )
}
