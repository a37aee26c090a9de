//! Restores the composites that travelled as custom calls.
//!
//! ```text
//! custom_call @stablehlo.composite(%x) {called_computations = [@f], composite.backend_config = {name = "a.b"}}
//!     =>  composite "a.b" %x {decomposition = @f}
//! ```

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_ir::{Attr, Editor, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "stablehlo-custom-call-legalize-composite",
    "Restores the composites that travelled as custom calls.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let is_composite = |op: &Op| {
        op.is(hlo::CustomCall)
            && op.str_attr(sym!("call_target_name")) == Some("stablehlo.composite")
    };
    module.walk_post_order().filter(is_composite).try_for_each(|call| {
        restore(cx, call).ok_or_else(|| {
            call.error("needs one called computation, and a name in its composite.backend_config")
        })
    })
}

fn restore(ed: &mut Editor, call: Op) -> Option<()> {
    let config = call.attr(sym!("composite.backend_config"))?.as_dict()?;
    let &[decomposition] = call.attr(sym!("called_computations"))?.as_array()? else { return None };
    let attributes = config.get(sym!("attributes")).and_then(Attr::as_dict).unwrap_or_default();
    super::composite(call.loc(), config.get(sym!("name"))?.as_str()?, attributes, decomposition)
        .operands(call.operands())
        .replace(ed, call);
    Some(())
}
