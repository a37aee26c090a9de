//! `tf-test-resource-alias-analysis`: numbers the handles of each function, and lists those that
//! each may alias, as in `Result #0, ID 2 : 0, 2`.

use tfmill_analysis::ResourceAliases;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Op, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-test-resource-alias-analysis",
    "Remarks on which resource handles may alias.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let aliases = cx.analysis::<ResourceAliases>(module);
    for function in Function::all_in(module) {
        let handles: Vec<_> = function.walk_post_order().flat_map(labelled_handles).collect();
        for (id, (op, label, handle)) in handles.iter().enumerate() {
            let others = (0..handles.len()).filter(|&id| aliases.may_alias(*handle, handles[id].2));
            let others = match aliases.resources(*handle) {
                Some(_) => super::list(others, ", "),
                None => "Unknown".to_owned(),
            };
            cx.emit(op.remark(format_args!("{label}, ID {id} : {others}")));
        }
    }
    Ok(())
}

fn labelled_handles(op: Op) -> impl Iterator<Item = (Op, String, Value)> {
    let arguments = op.regions().enumerate().flat_map(move |(index, region)| {
        let label = move |value: Value| format!("Region #{index}, Arg #{}", value.index());
        region.arguments().map(move |value| (op, label(value), value))
    });
    let results = op.results().map(move |value| (op, format!("Result #{}", value.index()), value));
    arguments.chain(results).filter(|(_, _, value)| types::is_resource(value.ty()))
}
