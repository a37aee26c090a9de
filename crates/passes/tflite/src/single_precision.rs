//! Computes in `f32` what the model computes in `f16`, `bf16` or `f64`, for which the runtime has
//! few kernels. Inputs and outputs keep their types.
//!
//! ```text
//! tf.Relu(x : f16) : f16  =>  tf.Cast(tf.Relu(tf.Cast(x) : f32)) : f16
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, DType, Editor, Op, Result, Traits, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_semantics::{Prim, evaluate};

pub const PASS: Pass = Pass::on_module(
    "mill-single-precision",
    "Computes in f32 what the model computes in other floating-point types.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in Function::all_in(module).filter(|function| function.entry().is_some()) {
        let (inputs, outputs) = (function.inputs(), function.outputs());
        for op in function.region(0).walk() {
            convert_op(cx, op)?;
        }
        if function.is_public() {
            cast_ends(cx, function, inputs, outputs);
        } else {
            function.arguments().for_each(|argument| retype(cx, argument));
            let outputs: Vec<Type> = outputs.iter().map(|&ty| single(ty)).collect();
            function.set_signature(cx, &function.arguments().type_vec(), &outputs);
        }
    }
    Ok(())
}

fn single(ty: Type) -> Type {
    match types::only_subtype(ty) {
        Some(held) => types::with_subtypes(ty, &[single(held)]),
        None if ty.is_tensor() && ty.element().is_float() => ty.with_element(Type::f32()),
        None => ty,
    }
}

fn retype(ed: &mut Editor, value: Value) {
    if single(value.ty()) != value.ty() {
        ed.set_type(value, single(value.ty()));
    }
}

fn convert_op(ed: &mut Editor, op: Op) -> Result {
    if op.is(tf::Bitcast) && op.ty().element().is_float() != op.operand(0).ty().element().is_float()
    {
        // The bits of a float depend on its type. A narrowed operand no longer has the right ones.
        let sizes = [op.operand(0).ty(), op.ty()].map(|ty| ty.element().bit_width());
        if sizes != [Some(32); 2] {
            return Err(op.bare_error("only 32-bit floats can be cast to or from bits"));
        }
    }
    let value =
        op.attr(sym!("value")).filter(|_| op.has(Traits::CONSTANT) && single(op.ty()) != op.ty());
    if let Some(tensor) = value.and_then(Attr::as_tensor) {
        let cast =
            evaluate(&Prim::Cast(DType::F32), &[tensor]).map_err(|problem| op.error(problem))?;
        ed.set_attr(op, sym!("value"), Attr::tensor(cast[0].clone()));
    }
    op.results().for_each(|result| retype(ed, result));
    Ok(())
}

fn cast_ends(ed: &mut Editor, function: Function, inputs: &[Type], outputs: &[Type]) {
    for (argument, &ty) in function.arguments().zip(inputs).filter(|&(_, &ty)| single(ty) != ty) {
        let cast = tf::cast(ed.at_start(function.body()), argument.loc(), argument, single(ty));
        ed.replace_uses_if(argument, cast, |used| Some(used.user()) != cast.def());
    }
    for end in function.returns() {
        for (index, &ty) in outputs.iter().enumerate().filter(|&(_, &ty)| single(ty) != ty) {
            let cast = tf::cast(ed.before(end), end.loc(), end.operand(index), ty);
            ed.set_operand(end, index, cast);
        }
    }
}
