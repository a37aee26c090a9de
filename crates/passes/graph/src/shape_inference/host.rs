//! Computations that an accelerator hands to its host, and whose shapes the host's code gives.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::shapes::is_refinable;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Mapping, Op, Point, sym};
use tfmill_syntax::{ParseOptions, parse_module};

use super::driver::{Inference, Limits};
use super::retype;

/// Tells the host function of a `tf.XlaHostCompute` the types and constants that it will receive.
pub fn pass_to_host(ed: &mut Editor, op: Op, host: Function) {
    let Some(entry) = host.entry() else { return };
    let is_receiver = |other: &Op| {
        other.is(tf::_XlaRecvAtHost) && other.attr(sym!("key")) == op.attr(sym!("send_key"))
    };
    let Some(receiver) = entry.ops().find(is_receiver) else { return };
    let start = Point::start(entry);
    for (sent, received) in op.operands().zip(receiver.results()) {
        retype::refine(ed, received, sent.ty());
        let constant = sent.def_of(tf::Const).filter(|_| sent.ty() == received.ty());
        if let Some(constant) = constant.filter(|_| !received.is_unused()) {
            let copy = ed.with_point(start, |ed| ed.clone_op(constant, &mut Mapping::new()));
            ed.replace_all_uses(received, copy.result(0));
        }
    }
}

/// Infers the module that a `tf._XlaHostComputeMlir` holds as text, which stays as it is.
pub fn refine_from_embedded_module(ed: &mut Editor, op: Op, limits: Limits) -> Option<()> {
    op.results().types().find(|&ty| is_refinable(ty))?;
    let limits = Limits { embedded_modules: limits.embedded_modules.checked_sub(1)?, ..limits };
    let text = op.attr(sym!("host_mlir_module"))?.as_bytes()?;
    let module = parse_module(text, "-", &ParseOptions::default()).ok()?;
    tfmill_ir::verify(module).is_empty().then_some(())?;
    let host = Function::new(module.lookup_symbol(sym!("host_func"))?)?;
    types::all_cast_compatible(host.arguments().types(), op.operands().types()).then_some(())?;

    let mut scratch = Editor::new();
    retype::set_arguments(&mut scratch, host.region(0), &op.operands().type_vec());
    Inference::new(&mut scratch, module, limits).run().ok()?;
    op.results().zip(host.outputs()).for_each(|(result, &ty)| retype::refine(ed, result, ty));
    Some(())
}
