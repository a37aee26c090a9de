//! Replaces the composites that PyTorch and JAX export with TensorFlow Lite's own ops.
//!
//! `composite "aten.hardswish.default" %x` becomes `tfl.hard_swish(%x)`. Others stay.

mod average_pool;

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_standard::arith;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, NewOp, Op, OpKind, Result, Type, Value, sym, verify};
use tfmill_rewrite::{Pass, PassContext};

use super::{attributes_of, name_of};
use crate::layout::{TO_NCHW, TO_NHWC};
use crate::make::permuted_type;

pub const PASS: Pass = Pass::on_module(
    "composite-lowering",
    "Replaces the composites that are builtins of TensorFlow Lite.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for op in module.walk_post_order().filter(|op| op.is(mhlo::Composite)) {
        cx.before(op).attempt(|ed| {
            let results = lower(&mut Lite { ed, composite: op })?;
            let is_valid = results.iter().map(|result| result.ty()).eq(op.results().types());
            is_valid.then(|| ed.replace_op(op, results))
        });
    }
    Ok(())
}

fn lower(lite: &mut Lite<'_>) -> Option<Vec<Value>> {
    let op = lite.composite;
    let attributes = attributes_of(op);
    let with = |kind: OpKind, names: &[&str]| {
        let wanted = attributes.filtered(|name, _| names.contains(&name.as_str()));
        kind.at(op.loc()).operands(op.operands()).attrs(wanted)
    };
    let new = match name_of(op) {
        "aten.avg_pool2d.default" => return average_pool::lower(lite).map(|result| vec![result]),
        "aten.gelu.default" => {
            let is_tanh = attributes.get(sym!("approximate"))?.as_str()? == "tanh";
            with(tfl::Gelu, &[]).attr(sym!("approximate"), is_tanh)
        }
        "aten.hardswish.default" => with(tfl::HardSwish, &[]),
        "odml.embedding_lookup" => {
            // Sizes that are not known ahead come first.
            let sizes = op.operand_count().checked_sub(2)?;
            tfl::EmbeddingLookup.at(op.loc()).operands(op.operands().skip(sizes))
        }
        "odml.random_standard_normal" => with(tfl::RandomStandardNormal, &["seed", "seed2"]),
        "odml.random_uniform" => with(tfl::RandomUniform, &["seed", "seed2"]),
        "odml.upsample_bilinear2d" => {
            let aligns_corners = attributes.get(sym!("align_corners"))?.as_bool()?;
            return resize(lite, tfl::ResizeBilinear, aligns_corners);
        }
        "tfl.gelu" => with(tfl::Gelu, &["approximate"]),
        "tfl.resize_nearest_neighbor" => return resize(lite, tfl::ResizeNearestNeighbor, false),
        "tfl.unpack" => with(tfl::Unpack, &["axis", "num"]),
        _ => return None,
    };
    Some(lite.create(new.results(op.results().types()))?.results().to_vec())
}

fn resize(lite: &mut Lite<'_>, kind: OpKind, aligns_corners: bool) -> Option<Vec<Value>> {
    let attributes = attributes_of(lite.composite);
    let size = attributes.get(sym!("size"))?.as_ints()?;
    let channels_first = attributes.get(sym!("is_nchw_op"))?.as_bool()?;
    let result = lite.in_nhwc(channels_first, |lite, x, ty| {
        let size = lite.ints(&[size.len() as i64], &size);
        let new = (lite.op(kind, &[x, size], ty))
            .attr(sym!("align_corners"), aligns_corners)
            .attr(sym!("half_pixel_centers"), !aligns_corners);
        lite.value(new)
    });
    Some(vec![result?])
}

/// Makes the ops that replace a composite, whose attributes nothing has checked.
struct Lite<'a> {
    ed: &'a mut Editor,
    composite: Op,
}

impl Lite<'_> {
    fn op(&self, kind: OpKind, operands: &[Value], ty: Type) -> NewOp {
        kind.at(self.composite.loc()).operands(operands.iter().copied()).result(ty)
    }

    fn create(&mut self, new: NewOp) -> Option<Op> {
        Some(new.create(self.ed)).filter(|&op| verify(op).is_empty())
    }

    fn value(&mut self, new: NewOp) -> Option<Value> {
        Some(self.create(new)?.result(0))
    }

    fn constant(&mut self, value: Attr) -> Value {
        arith::constant(self.ed, self.composite.loc(), value)
    }

    fn ints(&mut self, shape: &[i64], values: &[i64]) -> Value {
        self.constant(Attr::dense_ints(Type::i32(), shape, values))
    }

    fn transpose(&mut self, x: Value, permutation: [i64; 4]) -> Option<Value> {
        let order = self.ints(&[4], &permutation);
        self.value(self.op(tfl::Transpose, &[x, order], permuted_type(x.ty(), &permutation)))
    }

    /// Gives `work` the composite's image and the type of its result, with their channels last.
    fn in_nhwc(
        &mut self,
        channels_first: bool,
        work: impl FnOnce(&mut Self, Value, Type) -> Option<Value>,
    ) -> Option<Value> {
        let (x, ty) = (self.composite.operands().next()?, self.composite.results().next()?.ty());
        (x.ty().rank()? == 4 && ty.rank()? == 4).then_some(())?;
        if !channels_first {
            return work(self, x, ty);
        }
        let x = self.transpose(x, TO_NHWC)?;
        let result = work(self, x, permuted_type(ty, &TO_NHWC))?;
        self.transpose(result, TO_NCHW)
    }
}
