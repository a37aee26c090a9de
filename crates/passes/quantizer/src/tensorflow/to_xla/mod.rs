//! Lets products of widened bytes take the bytes themselves, which XLA's ops can.
//!
//! ```text
//! MatMul(Cast(x) - zero_point, Cast(w))  =>  XlaDotV2(x, w) - zero_point * sum(w)
//! ```

mod convolution;
mod dot;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, NewOp, Op, Rule, Tensor, Type, Value, rule, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::Pass;
use tfmill_wire::protobuf::Message;

pub const PASS: Pass = Pass::on_functions(
    "quant-replace-cast-hacks-with-tf-xla-ops",
    "Turns products of widened bytes into XLA's ops on bytes.",
    |cx, function| crate::apply(cx, function, RULES),
);

static RULES: &[Rule] = &[
    rule(tf::BatchMatMulV2, dot::matrices),
    rule(tf::Cast, |ed, cast| {
        let op = cast
            .operand(0)
            .def()
            .filter(|op| matches!(op.kind(), tf::Conv3D | tf::DepthwiseConv2dNative))?;
        convolution::replace(ed, op, cast)
    }),
    rule(tf::Conv2D, |ed, op| convolution::replace(ed, op, op)),
    rule(tf::Einsum, dot::einsum),
    rule(tf::MatMul, dot::matrices),
];

/// An operand that is `bytes - zero_point`.
#[derive(Clone, Copy)]
struct Factor {
    bytes: Value,
    zero_point: i64,
}

impl Factor {
    fn of(operand: Value) -> Option<Self> {
        let (mut x, mut zero_point) = (before_widening(operand), 0);
        if let Some(sub) = x.def_of(tf::Sub).filter(|sub| sub.ty().element() == Type::i32()) {
            let points = sub.operand(1).constant_tensor().filter(|points| points.rank() <= 1)?;
            zero_point = i64::from(i8::try_from(points.splat_value()? as i64).ok()?);
            x = before_widening(sub.operand(0));
        }
        let factor = Self { bytes: x, zero_point };
        let is_constant = factor.unheld().bytes.constant().is_some();
        (x.ty().element() == Type::i8()).then_some(if is_constant {
            factor.unheld()
        } else {
            factor
        })
    }

    /// Those of an op that gives `i32`.
    fn both(op: Op, root: Op) -> Option<[Self; 2]> {
        let [left, right] = op.operand_array().filter(|_| root.ty().element() == Type::i32())?;
        Some([Self::of(left)?, Self::of(right)?])
    }

    /// Without the identity that kept it from being folded.
    fn unheld(self) -> Self {
        Self {
            bytes: self.bytes.def_of(tf::Identity).map_or(self.bytes, |op| op.operand(0)),
            ..self
        }
    }
}

fn before_widening(mut x: Value) -> Value {
    let widens = |cast: &Op| {
        let [from, to] = [cast.operand(0).ty().element(), cast.ty().element()];
        [Type::i8(), Type::i32()].contains(&from) && [Type::i32(), Type::f32()].contains(&to)
    };
    while let Some(cast) = x.def_of(tf::Cast).filter(widens) {
        x = cast.operand(0);
    }
    x
}

fn with_dimensions(new: NewOp, dimensions: &dyn Message) -> NewOp {
    new.attr(sym!("dimension_numbers"), super::message_attr(dimensions))
        .attr(sym!("precision_config"), Attr::string(""))
}

/// `factor` times the sums of `bytes` over neighbouring axes, which stay with a size of 1.
fn scaled_sums(b: &Build<'_>, bytes: Value, axes: std::ops::Range<usize>, factor: i64) -> Value {
    // Constant weights are summed here, since folding would refuse to widen large ones.
    let Some((weights, levels)) =
        bytes.constant_tensor().and_then(|t| t.to_ints().map(|ints| (t, ints)))
    else {
        let axes: Vec<i64> = axes.map(|axis| axis as i64).collect();
        let sum = b
            .op(tf::Sum, &[b.cast(bytes, Type::i32()), long_ints(b, &axes)])
            .attr(sym!("keep_dims"), true);
        return b.times(b.infer(sum, Type::i32()), factor as f64);
    };
    let mut shape = weights.shape().to_vec();
    let size = |sizes: &[i64]| sizes.iter().product::<i64>() as usize;
    let (summed, inner) = (size(&shape[axes.clone()]), size(&shape[axes.end..]));
    shape[axes].fill(1);
    let mut sums = vec![0; size(&shape)];
    for (index, level) in levels.into_iter().enumerate() {
        sums[index / (summed * inner) * inner + index % inner] += level * factor;
    }
    b.tensor(Tensor::from_ints(DType::I32, &shape, sums))
}

/// The element at `index` of a vector, as a scalar.
fn element_at(b: &Build<'_>, vector: Value, index: i64) -> Value {
    let slice =
        b.op(tf::StridedSlice, &[vector, b.ints(&[index]), b.ints(&[index + 1]), b.ints(&[1])]);
    b.infer(slice.attr(sym!("shrink_axis_mask"), 1i64), vector.ty().element())
}

fn long_ints(b: &Build<'_>, values: &[i64]) -> Value {
    b.tensor(Tensor::vector(values))
}

fn joined(b: &Build<'_>, vectors: &[Value]) -> Value {
    b.infer(b.op(tf::Concat, &[&[b.int(0)], vectors].concat()), vectors[0].ty().element())
}
