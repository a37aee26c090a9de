//! Inlines the `tf.XlaCallModule` ops that are not meant to be quantized as a whole.
//!
//! `XlaCallModule(%x) {_entry_function = @f}` becomes the ops of `@f`, which stays.

use tfmill_dialect_hlo::Family;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Editor, Mapping, Op, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-unwrap-xla-call-module-op",
    "Inlines the XlaCallModule ops that are not to be quantized.",
    |cx, module| {
        super::opened_calls(module)
            .into_iter()
            .for_each(|(call, entry)| _ = unwrap(cx, call, entry));
        Ok(())
    },
);

fn unwrap(ed: &mut Editor, call: Op, entry: Function) -> Option<()> {
    let is_plain =
        entry.has_attr(sym!("_from_xla_call_module")) && !call.has_attr(sym!("_tfl_quant_trait"));
    let body = entry.region(0).only_block().filter(|_| is_plain && !entry.contains(call))?;
    let implied = usize::from(super::takes_platform(call));
    let returned = body.last()?.operands();
    (body.argument_count() == implied + call.operand_count()
        && returned.len() == call.result_count())
    .then_some(())?;

    let mut mapping = Mapping::new();
    ed.before(call);
    if let Some(platform) = body.arguments().take(implied).find(|index| !index.is_unused()) {
        let first = Attr::splat(platform.ty(), 0.0)?;
        mapping.insert(platform, Family::Stable.constant(ed, call.loc(), first));
    }
    mapping.insert_all(body.arguments().skip(implied), call.operands());
    body.body_ops().for_each(|op| _ = ed.clone_op(op, &mut mapping));
    ed.replace_op(call, returned.map(|value| mapping.lookup(value)).collect::<Vec<_>>());
    Some(())
}
