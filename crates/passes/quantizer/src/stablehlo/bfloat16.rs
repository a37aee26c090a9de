//! Turns all wider floats of a function into `bf16`, those of its signature included.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, Editor, Op, Result, Tensor, Traits, Type, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::steps::adapt;

pub const PASS: Pass = Pass::on_functions(
    "tf-stablehlo-convert-func-to-bfloat16",
    "Computes in bfloat16.",
    |cx, function| Function::new(function).map_or(Ok(()), |function| narrow_function(cx, function)),
);

pub const CALLS_PASS: Pass = Pass::on_module(
    "tf-stablehlo-convert-xla-call-module-op-to-bfloat16",
    "Lets the modules of XlaCallModule ops compute in bfloat16.",
    narrow_calls,
);

fn is_wide(ty: Type) -> bool {
    ty.element().is_float() && ty.element().bit_width() > Some(16)
}

fn narrowed(ty: Type) -> Type {
    if is_wide(ty) { ty.with_element(Type::bf16()) } else { ty }
}

fn narrow_function(ed: &mut Editor, function: Function) -> Result {
    // A bitcast needs the bits that it was written for.
    let bitcasts = function.walk().filter(|op| op.is(hlo::BitcastConvert));
    let bitcasts: Vec<(Op, Type, Type)> =
        bitcasts.map(|op| (op, op.operand(0).ty(), op.ty())).collect();
    for op in function.walk_post_order() {
        if op.has(Traits::CONSTANT) && is_wide(op.ty()) {
            narrow_constant(ed, op).ok_or_else(|| {
                let name = op.name();
                op.bare_error(format_args!(
                    "failed to legalize operation '{name}' that was explicitly marked illegal"
                ))
            })?;
        }
        let blocks = op.regions().flat_map(|region| region.blocks());
        for value in blocks.flat_map(|block| block.arguments()).chain(op.results()) {
            ed.set_type(value, narrowed(value.ty()));
        }
    }
    for (op, from, to) in bitcasts {
        let convert =
            |ed: &mut Editor, x, ty| hlo::Convert.at(op.loc()).operand(x).result(ty).value(ed);
        adapt(ed, op, &[from], &[to], convert);
    }
    let all = |types: &[Type]| types.iter().copied().map(narrowed).collect::<Vec<_>>();
    function.set_signature(ed, &all(function.inputs()), &all(function.outputs()));
    Ok(())
}

fn narrow_constant(ed: &mut Editor, op: Op) -> Option<()> {
    let (wide, ty) = (op.result(0).constant_tensor()?, narrowed(op.ty()));
    let value = match wide.is_splat() {
        true => Attr::splat(ty, wide.float_at(0)?)?,
        false => Attr::dense(ty, Tensor::from_floats(DType::BF16, wide.shape(), wide.to_floats()?)),
    };
    ed.set_attr(op, sym!("value"), value);
    Some(())
}

/// Opens the modules, narrows them, and packs them again. The callers keep their types.
fn narrow_calls(cx: &mut PassContext<'_>, module: Op) -> Result {
    let open = cx.parse_pipeline(module.name(), "tf-xla-call-module-deserialization")?;
    let pack = cx.parse_pipeline(module.name(), "tf-xla-call-module-serialization")?;
    cx.run_pipeline(&open, &[module])?;
    for function in Function::all_in(module).filter(|f| f.has_attr(sym!("_from_xla_call_module"))) {
        narrow_function(cx, function)?;
    }
    for call in module.walk_post_order().filter(|op| op.is(tf::XlaCallModule)) {
        let [inputs, outputs] = [call.operands(), call.results()]
            .map(|values| values.types().map(narrowed).collect::<Vec<_>>());
        adapt(cx, call, &inputs, &outputs, |ed, x, ty| tf::cast(ed, call.loc(), x, ty));
    }
    cx.run_pipeline(&pack, &[module])
}
