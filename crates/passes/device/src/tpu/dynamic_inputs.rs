//! Gives a cluster's function bounded dynamic types for the inputs that a launch on the host has
//! passed through `tf.TPUAnnotateTensorsWithDynamicShape`, and removes that op.
//!
//! The argument `tensor<2048xi32>` becomes `tensor<?xi32, #mhlo.type_extensions<bounds = [2048]>>`,
//! and its position is listed in the call's `_dynamic_arg_index`.

use tfmill_dialect_hlo::mhlo::type_extensions;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::replication_info;
use tfmill_dialect_tensorflow::{device, tf};
use tfmill_ir::{Attr, DYNAMIC, Editor, Op, Result, Type, TypeKind, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-annotate-dynamic-shape-inputs",
    "Gives bounded types to the cluster inputs whose shapes are dynamic.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for call in module.walk_post_order().filter(|op| op.is(device::ClusterFunc)) {
        annotate(cx, call);
    }
    for marker in module.walk_post_order() {
        if marker.is(tf::TPUAnnotateTensorsWithDynamicShape)
            && marker.operand_count() == marker.result_count()
        {
            cx.replace_op(marker, marker.operands().to_vec());
        }
    }
    for launch in module.walk_post_order().filter(|op| op.is(device::Launch)) {
        if launch.body().body_ops().next().is_none()
            && launch
                .body()
                .last()
                .is_some_and(|end| end.operands().types().eq(launch.results().types()))
        {
            device::regions::dissolve(cx, launch)?;
        }
    }
    Ok(())
}

fn annotate(ed: &mut Editor, call: Op) -> Option<()> {
    let function = Function::new(call.callee()?).filter(|_| call.has_attr(replication_info()))?;
    let mut positions = Vec::new();
    for (operand, argument) in call.operands().zip(function.arguments()) {
        if is_marked(operand) {
            positions.push(Attr::int(argument.index() as i64, Type::int(32)));
            ed.set_type(argument, bounded(argument.ty()));
        }
    }
    ed.set_attr(call, sym!("_dynamic_arg_index"), Attr::array(positions));
    function.sync_signature(ed);
    Some(())
}

fn is_marked(value: Value) -> bool {
    let inner = value.def_of(device::Launch).and_then(|launch| launch.body().terminator());
    let source = inner.map_or(Some(value), |end| end.operands().get(value.index()));
    source.is_some_and(|source| source.def_of(tf::TPUAnnotateTensorsWithDynamicShape).is_some())
}

/// A vector's size becomes the bound of a dynamic one. Only vectors are copied in part.
fn bounded(ty: Type) -> Type {
    let Some(bounds @ [_]) = ty.static_shape() else { return ty };
    let encoding = Some(type_extensions(bounds));
    Type::new(TypeKind::Tensor { shape: Some(&[DYNAMIC]), element: ty.element(), encoding })
}
