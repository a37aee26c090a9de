//! Fuses a convolution or matrix product with the bias and activation after it, for CPU kernels.
//!
//! `Relu(BiasAdd(MatMul(%a, %b), %bias))` becomes
//! `"tf._FusedMatMul"(%a, %b, %bias) {fused_ops = ["BiasAdd", "Relu"]}`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Loc, Op, Type, rule, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "tf-fused-kernel-matcher",
    "Fuses biases and activations into CPU kernels.",
    |cx, function| crate::apply(cx, function, &[&[rule(tf::Conv2D, fuse), rule(tf::MatMul, fuse)]]),
);

fn only_user(op: Op) -> Option<Op> {
    op.result(0).only_use().filter(|operand| operand.index() == 0).map(|operand| operand.user())
}

fn fuse(ed: &mut Editor, contraction: Op) -> Option<()> {
    let bias = only_user(contraction).filter(|user| user.is(tf::BiasAdd))?;
    let (is_convolution, element) = (contraction.is(tf::Conv2D), contraction.ty().element());
    let has_kernel = element == Type::f32()
        || element == if is_convolution { Type::f64() } else { Type::bf16() };
    let same_layout = !is_convolution
        || contraction.str_attr(sym!("data_format")) == bias.str_attr(sym!("data_format"));
    // A kernel in a device cluster is XLA's to fuse.
    let is_free = contraction.enclosing(tfmill_dialect_tensorflow::device::Cluster).is_none()
        && contraction.block() == bias.block();
    (has_kernel && same_layout && is_free).then_some(())?;

    let activation =
        only_user(bias).filter(|user| matches!(user.kind(), tf::Relu | tf::Relu6 | tf::Elu));
    let fused: Vec<Op> = [bias].into_iter().chain(activation).collect();
    let kind = if is_convolution { tf::_FusedConv2D } else { tf::_FusedMatMul };
    let mut new = kind
        .at(Loc::fused([contraction].iter().chain(&fused).map(|op| op.loc())))
        .attrs(contraction.attrs());
    new = new
        .attr(sym!("fused_ops"), Attr::array(fused.iter().map(|op| op.info().short_name())))
        .attr(sym!("epsilon"), 0f32);
    if is_convolution {
        new = new.attr(sym!("num_args"), 1i64).attr(sym!("TArgs"), Attr::array([element]));
        new = new.attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::i32(), &[1, 1, 1, 0]));
    }
    new.operands(contraction.operands())
        .operand(bias.operand(1))
        .replace(ed, activation.unwrap_or(bias));
    [bias, contraction].into_iter().for_each(|op| ed.erase(op));
    Some(())
}
