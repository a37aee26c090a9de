//! Replaces `qint` types with plain integers. Only the `tf.Uniform*` ops keep them, between casts.
//!
//! ```text
//! tf.Relu(%x : qint8)               =>  tf.Relu(%x : i8)
//! tf.UniformDequantize(%x : qint8)  =>  tf.UniformDequantize(tf.Cast(%x : i8) : qint8)
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Result, Type, Use, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::{is_uniform_op, stored, stored_constant};

pub const PASS: Pass =
    Pass::on_functions("convert-tf-quant-types", "Replaces qint types with integers.", run);

fn is_quantized(value: Value) -> bool {
    stored(value.ty()) != value.ty()
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let ops: Vec<Op> = function.walk().filter(|&op| op != function).collect();
    let is_wanted = |operand: &Use| is_quantized(operand.value());
    let wanted: Vec<(Use, Type)> = (ops.iter().filter(|&&op| is_uniform_op(op)))
        .flat_map(|op| {
            op.operand_uses().filter(is_wanted).map(|operand| (operand, operand.value().ty()))
        })
        .collect();
    // A cast from the same integers is just what those ops would get.
    let is_entry = |op: Op| {
        op.is(tf::Cast) && op.operand(0).ty() == stored(op.ty()) && op.users().all(is_uniform_op)
    };
    let retyped: Vec<Op> =
        ops.iter().copied().filter(|&op| op.is_unused() || !is_entry(op)).collect();

    for op in retyped.into_iter().chain([function]) {
        let blocks = op.regions().flat_map(|region| region.blocks());
        let arguments: Vec<Value> = blocks.flat_map(|block| block.arguments()).collect();
        for value in op.results().chain(arguments).filter(|&value| is_quantized(value)) {
            match op.kind() {
                _ if is_uniform_op(op) => cast_result(cx, op, value),
                tf::Const => retype_constant(cx, op)?,
                _ => cx.set_type(value, stored(value.ty())),
            }
        }
    }
    for (operand, ty) in wanted.into_iter().filter(|(operand, ty)| operand.value().ty() != *ty) {
        let cast = tf::cast(cx.before(operand.user()), operand.user().loc(), operand.value(), ty);
        cx.set_use(operand, cast);
    }
    if let Some(function) = Function::new(function) {
        let [inputs, outputs] = [function.inputs(), function.outputs()]
            .map(|types| types.iter().copied().map(stored).collect::<Vec<_>>());
        function.set_signature(cx, &inputs, &outputs);
    }
    Ok(())
}

fn cast_result(ed: &mut Editor, op: Op, result: Value) {
    let ty = stored(result.ty());
    if !result.users().all(|user| user.is(tf::Cast) && user.ty() == ty) {
        let cast = tf::cast(ed.after(op), op.loc(), result, ty);
        ed.replace_uses_if(result, cast, |operand| Some(operand.user()) != cast.def());
    }
}

fn retype_constant(ed: &mut Editor, op: Op) -> Result {
    let Some(value) =
        op.attr(sym!("value")).and_then(|value| stored_constant(value, stored(op.ty())))
    else {
        ed.emit(op.bare_error("failed to get DenseElementAttr."));
        return Err(op.bare_error("failed to legalize operation 'tf.Const'"));
    };
    let constant = tf::constant(ed.before(op), op.loc(), value);
    ed.replace_op(op, [constant]);
    Ok(())
}
