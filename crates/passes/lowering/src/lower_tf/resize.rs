//! `ResizeNearestNeighbor`, as one gather over the flattened pixels.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use crate::Replacement;

pub static RULES: &[Rule] = &[rule(tf::ResizeNearestNeighbor, resize_nearest)];

fn resize_nearest(ed: &mut Editor, op: Op) -> Option<()> {
    let [images, size] = op.operand_array()?;
    let is_plain = !op.flag(sym!("align_corners")) && !op.flag(sym!("half_pixel_centers"));
    (is_plain && images.ty().rank() == Some(4) && size.ty().shape() == Some(&[2])).then_some(())?;
    let (b, i32, f32) = (Replacement::new(ed, op), Type::i32(), Type::f32());
    let pack =
        |sizes: &[Value]| b.typed(b.op(tf::Pack, sizes), Type::tensor(&[sizes.len() as i64], i32));

    let [batch, height, width, channels] =
        b.unpack(b.unfolded_cast(b.shape_as(images, Type::i64()), i32), 0, 4)[..]
    else {
        return None;
    };
    let pixels = b.mul(height, width);
    let [new_height, new_width] = b.unpack(size, 0, 2)[..] else { return None };
    let new_pixels = b.mul(new_height, new_width);
    let new_shape = pack(&[batch, new_height, new_width, channels]);

    let one = b.scalar(i32, 1.0);
    let sources = |old, new| {
        let (old, new) = (b.unfolded_cast(old, f32), b.unfolded_cast(new, f32));
        let scale = b.tf(tf::Div, &[old, new]);
        b.unfolded_cast(
            b.mul(b.tf(tf::Range, &[b.scalar(f32, 0.0), new, b.scalar(f32, 1.0)]), scale),
            i32,
        )
    };
    let rows =
        b.mul(b.tf(tf::Reshape, &[sources(height, new_height), pack(&[new_height, one])]), width);
    let columns = b.tf(tf::Reshape, &[sources(width, new_width), pack(&[one, new_width])]);
    let indices =
        b.tf(tf::Reshape, &[b.add(rows, columns), b.tf(tf::Reshape, &[new_pixels, b.i64s(&[1])])]);

    let flat = b.tf(tf::Reshape, &[images, pack(&[batch, pixels, channels])]);
    let gathered = b.infer_all(
        b.op(tf::GatherV2, &[flat, indices, one]).attr(sym!("batch_dims"), 0i64),
        &[images.ty().element()],
    );
    b.finish(&[b.tf(tf::Reshape, &[gathered.result(0), new_shape])])
}
