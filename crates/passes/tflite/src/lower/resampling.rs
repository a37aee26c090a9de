//! Resizing and cropping images.
//!
//! A filter that no kernel has becomes a product with a matrix of weights along each axis. The
//! matrix is computed in the graph, so sizes may be dynamic; fixed ones let it fold.

use std::f64::consts::PI;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::CropAndResize, crop),
    rule(tf::ResizeArea, area),
    rule(tf::ResizeBicubic, bicubic),
    rule(tf::ResizeBilinear, bilinear_of_integers),
    rule(tf::ResizeNearestNeighbor, nearest_of_integers),
    rule(tf::ScaleAndTranslate, scale_and_translate),
];

type Filter = fn(&Build<'_>, Value) -> Value;

fn image_of(op: Op) -> Option<Value> {
    Some(op.operand(0)).filter(|x| x.ty().rank() == Some(4))
}

fn bilinear_of_integers(ed: &mut Editor, op: Op) -> Option<()> {
    let x = image_of(op).filter(|x| x.ty().element().is_int())?;
    let x = Build::before(ed, op).float(x);
    ed.set_operand(op, 0, x);
    Some(())
}

/// Resizes the positions along each axis instead, which floats hold exactly.
fn nearest_of_integers(ed: &mut Editor, op: Op) -> Option<()> {
    let mut x = image_of(op).filter(|x| x.ty().element().is_int())?;
    let b = Build::before(ed, op);
    for axis in [1, 2] {
        let column = b.reshape(b.float(b.range(b.size(x, axis))), &[1, -1, 1, 1]);
        let size = b.vector(&[b.pick(op.operand(1), axis as i64 - 1, 0), b.int(1)]);
        let resized = b.infer(b.op(op.kind(), &[column, size]).attrs(op.attrs()), Type::f32());
        x = b.gather(x, b.cast(b.reshape(resized, &[-1]), Type::i32()), axis as i64);
    }
    b.replace(op, x)
}

/// One axis of a resizing. All are floats.
struct Axis {
    /// 0 for the height, 1 for the width.
    index: i64,
    old_size: Value,
    new_size: Value,
    /// `0, 1, ...` as a column.
    new_positions: Value,
    /// The same as a row, which starts before 0 if there is a margin.
    old_positions: Value,
}

/// `weights` gives a row for each new position. Within `margin` of the image, its edge repeats.
fn resample(b: &Build<'_>, op: Op, margin: f64, weights: impl Fn(Axis) -> Value) -> Option<()> {
    let mut x = b.float(op.operand(0));
    for (index, permutation) in [(0, [0, 3, 2, 1]), (1, [0, 1, 3, 2])] {
        let (old_size, new_size) = (b.size(x, index as usize + 1), b.pick(op.operand(1), index, 0));
        let positions = b.range(b.folded(b.plus(old_size, 2.0 * margin)));
        let positions = b.folded(b.plus(positions, -margin));
        if margin > 0.0 {
            x = b.gather(x, b.clamp(positions, 0.0, b.folded(b.plus(old_size, -1.0))), index + 1);
        }
        let matrix = weights(Axis {
            index,
            old_size: b.float(old_size),
            new_size: b.float(new_size),
            new_positions: b.expand_dims(b.float(b.range(new_size)), 1),
            old_positions: b.float(positions),
        });
        let product = b.op(tf::BatchMatMulV2, &[b.transpose(x, &permutation), matrix]);
        x = b.transpose(b.infer(product.attr(sym!("adj_y"), true), Type::f32()), &permutation);
    }
    b.replace(op, x)
}

fn distance(b: &Build<'_>, x: Value, y: Value) -> Value {
    b.tf(tf::Abs, &[b.sub(x, y)])
}

fn normalized(b: &Build<'_>, weights: Value) -> Value {
    b.tf(tf::DivNoNan, &[weights, b.reduce(tf::Sum, weights, 1, true)])
}

fn within(b: &Build<'_>, x: Value, radius: f64, inside: Value) -> Value {
    b.select(b.is_below(x, radius), inside, b.like(x, 0.0))
}

fn piecewise_cubic(b: &Build<'_>, x: Value, near: [f64; 4], far: [f64; 4]) -> Value {
    b.select(b.is_below(x, 1.0), b.polynomial(x, &near), within(b, x, 2.0, b.polynomial(x, &far)))
}

fn keys_cubic(b: &Build<'_>, x: Value, a: f64) -> Value {
    piecewise_cubic(b, x, [a + 2.0, -a - 3.0, 0.0, 1.0], [a, -5.0 * a, 8.0 * a, -4.0 * a])
}

fn lanczos(b: &Build<'_>, x: Value, radius: f64) -> Value {
    let angle = b.times(b.at_least(x, 1e-4), PI);
    let sinc = |angle| b.div(b.tf(tf::Sin, &[angle]), angle);
    within(b, x, radius, b.mul(sinc(angle), sinc(b.times(angle, 1.0 / radius))))
}

fn bicubic(ed: &mut Editor, op: Op) -> Option<()> {
    /// TensorFlow looks the weights up in a table of this many fractions.
    const STEPS: f64 = 1024.0;
    image_of(op)?;
    let is_centred = op.flag(sym!("half_pixel_centers"));
    let b = Build::before(ed, op);
    resample(&b, op, if is_centred { 0.0 } else { 2.0 }, |axis| {
        let scale = match op.flag(sym!("align_corners")) {
            true => {
                b.div(b.plus(axis.old_size, -1.0), b.at_least(b.plus(axis.new_size, -1.0), 1.0))
            }
            false => b.div(axis.old_size, axis.new_size),
        };
        let half = if is_centred { 0.5 } else { 0.0 };
        let source = b.plus(b.mul(b.plus(axis.new_positions, half), scale), -half);
        let source = b.times(b.tf(tf::Round, &[b.times(source, STEPS)]), 1.0 / STEPS);
        let x = distance(&b, source, axis.old_positions);
        if is_centred { normalized(&b, keys_cubic(&b, x, -0.5)) } else { keys_cubic(&b, x, -0.75) }
    })
}

fn area(ed: &mut Editor, op: Op) -> Option<()> {
    image_of(op).filter(|_| !op.flag(sym!("align_corners")))?;
    let b = Build::before(ed, op);
    resample(&b, op, 0.0, |axis| {
        let scale = b.div(axis.old_size, axis.new_size);
        let edge = |kind, offset| {
            let new = b.mul(b.plus(axis.new_positions, offset), scale);
            b.tf(kind, &[new, b.plus(axis.old_positions, offset)])
        };
        b.div(b.at_least(b.sub(edge(tf::Minimum, 1.0), edge(tf::Maximum, 0.0)), 0.0), scale)
    })
}

fn filter_named(name: &str) -> Option<Filter> {
    Some(match name {
        "box" => |b, x| b.times(b.sub(b.like(x, 1.0), b.tf(tf::Sign, &[b.plus(x, -0.5)])), 0.5),
        "gaussian" => |b, x| within(b, x, 1.5, b.tf(tf::Exp, &[b.times(b.mul(x, x), -2.0)])),
        "keyscubic" => |b, x| keys_cubic(b, x, -0.5),
        "lanczos1" => |b, x| lanczos(b, x, 1.0),
        "lanczos3" => |b, x| lanczos(b, x, 3.0),
        "lanczos5" => |b, x| lanczos(b, x, 5.0),
        "mitchellcubic" => |b, x| {
            let far = [-7.0 / 18.0, 2.0, -10.0 / 3.0, 16.0 / 9.0];
            piecewise_cubic(b, x, [7.0 / 6.0, -2.0, 0.0, 8.0 / 9.0], far)
        },
        "triangle" => |b, x| b.at_least(b.sub(b.like(x, 1.0), x), 0.0),
        _ => return None,
    })
}

fn scale_and_translate(ed: &mut Editor, op: Op) -> Option<()> {
    image_of(op)?;
    let filter = filter_named(op.str_attr(sym!("kernel_type")).unwrap_or("lanczos3"))?;
    let b = Build::before(ed, op);
    resample(&b, op, 0.0, |axis| {
        let [scale, shift] = [2, 3].map(|operand| b.pick(op.operand(operand), axis.index, 0));
        let step = b.div(b.like(scale, 1.0), scale);
        let source = b.sub(b.mul(b.plus(axis.new_positions, 0.5), step), b.mul(step, shift));
        let mut x = distance(&b, source, b.plus(axis.old_positions, 0.5));
        if op.bool_attr(sym!("antialias")).unwrap_or(true) {
            x = b.mul(x, b.div(b.like(step, 1.0), b.at_least(step, 1.0)));
        }
        let is_inside = b.compare(tf::Equal, source, b.clamp(source, 0.0, axis.old_size));
        b.mul(normalized(&b, filter(&b, x)), b.float(is_inside))
    })
}

fn crop(ed: &mut Editor, op: Op) -> Option<()> {
    let [image, boxes, owners, size] = op.operand_array().filter(|_| image_of(op).is_some())?;
    let b = Build::before(ed, op);
    let [batch, height, width, channels] = b.sizes(image)[..] else { return None };
    // They are shaped [box, row, 1] and [box, 1, column].
    let [(y, has_row), (x, has_column)] = [(0, height), (1, width)].map(|(axis, length)| {
        let (wanted, last) = sample_points(&b, boxes, axis, b.pick(size, axis, 0), length);
        let wanted = b.expand_dims(wanted, 2 - axis);
        let inside = b.clamp(wanted, 0.0, last);
        (inside, b.compare(tf::Equal, wanted, inside))
    });
    let pixels = b.reshape_to(b.float(image), &[b.product([batch, height, width]), channels]);
    let first_rows = b.with_unit_axes(b.mul(owners, height), 2);
    let pixel = |y: Value, x: Value| {
        let [y, x] = [y, x].map(|whole| b.cast(whole, Type::i32()));
        b.gather(pixels, b.add(b.mul(b.add(first_rows, y), width), x), 0)
    };
    let between = |at: Value, sample: &dyn Fn(Value) -> Value| {
        if op.str_attr(sym!("method")) == Some("nearest") {
            return sample(b.tf(tf::Floor, &[b.plus(at, 0.5)]));
        }
        let floor = b.tf(tf::Floor, &[at]);
        let (low, high) = (sample(floor), sample(b.tf(tf::Ceil, &[at])));
        b.add(low, b.mul(b.sub(high, low), b.expand_dims(b.sub(at, floor), 3)))
    };
    let crops = between(y, &|y| between(x, &|x| pixel(y, x)));
    let is_inside = b.expand_dims(b.tf(tf::LogicalAnd, &[has_row, has_column]), 3);
    let outside = b.like(crops, op.float_attr(sym!("extrapolation_value")).unwrap_or(0.0));
    b.replace(op, b.select(is_inside, crops, outside))
}

/// `count` points across each box, in pixels, and the last pixel. A lone point is in the middle.
fn sample_points(
    b: &Build<'_>,
    boxes: Value,
    axis: i64,
    count: Value,
    length: Value,
) -> (Value, Value) {
    let [start, end] = [axis, axis + 2].map(|corner| b.gather(boxes, b.ints(&[corner]), 1));
    let (last, gaps) = (b.plus(b.float(length), -1.0), b.plus(b.float(count), -1.0));
    let step = b.div(b.mul(b.sub(end, start), last), b.at_least(gaps, 1.0));
    let spread = b.add(b.mul(start, last), b.mul(b.float(b.range(count)), step));
    let middle = b.mul(b.times(b.add(start, end), 0.5), last);
    (b.select(b.is_below(gaps, 1.0), middle, spread), last)
}
