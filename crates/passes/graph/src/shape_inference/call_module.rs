//! Finds the shapes that a `tf.XlaCallModule` gives, from the StableHLO module that it holds.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::shapes::is_refinable;
use tfmill_ir::{Attr, Editor, Op, Type, sym, verify};

use super::retype;

/// With `stores_shapes`, a module whose results have become more precise is written back.
pub fn refine(ed: &mut Editor, call: Op, stores_shapes: bool) -> Option<()> {
    call.results().types().any(is_refinable).then_some(())?;
    let bytes = bytes::Bytes::from_static(call.attr(sym!("module"))?.as_bytes()?);
    let loaded =
        tfmill_dialect_vhlo::read(&bytes).ok().filter(|loaded| verify(loaded.module).is_empty())?;
    let main = Function::new(loaded.module.lookup_symbol(sym!("main"))?)?;
    let stated = main.outputs();

    // The platform, sizes and tokens come before the op's own operands and results.
    let implied = main.inputs().len().checked_sub(call.operand_count())?;
    let inputs: Vec<Type> =
        main.inputs()[..implied].iter().copied().chain(call.operands().types()).collect();
    let is_refined = call.operands().types().all(|ty| ty.static_shape().is_some())
        && tfmill_dialect_hlo::refine_shapes(main, &inputs).is_some();
    let outputs = if is_refined { main.outputs() } else { stated };
    let own = &outputs[outputs.len().checked_sub(call.result_count())?..];
    for (result, ty) in call.results().zip(own) {
        retype::refine(ed, result, Type::shaped(ty.shape(), result.ty().element()));
    }

    if stores_shapes && outputs != stated && verify(loaded.module).is_empty() {
        let mut bytes = Vec::new();
        tfmill_dialect_vhlo::write(loaded.module, loaded.version)
            .ok()?
            .write_to(&mut bytes)
            .ok()?;
        ed.set_attr(call, sym!("module"), Attr::string(bytes));
    }
    Some(())
}
