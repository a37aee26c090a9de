//! Moves the ops of each TPU island to a function in the nested module `@_tpu_v1_compat_outlined`,
//! and leaves a `tf.PartitionedCall` in their place. The functions that they call go with them.

use tfmill_analysis::{reachable, referenced};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::{compile_device_type, replication_info};
use tfmill_dialect_tensorflow::tf::calls::configured;
use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{
    Attr, AttrKind, Editor, HashSet, Mapping, Name, Op, Point, Result, Visibility, builtin, sym,
};
use tfmill_rewrite::{Pass, PassContext};

use crate::placement::outlining::outline;

pub const PASS: Pass = Pass::on_module(
    "tf-executor-tpu-v1-island-outlining",
    "Moves TPU islands to a nested module.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let name = super::nested_module_name();
    if module.lookup_symbol(name).is_some() {
        return Err(module.error(format!("unexpected already present outlined module '{name}'")));
    }
    let mut islands = Vec::new();
    for function in Function::all_in(module) {
        if cx.remove_attr(*function, super::skip_outlining()) != Some(true.into()) {
            islands.extend(function.walk().filter(|&op| is_tpu_island(op)));
        }
    }
    let called = reachable(islands.iter().flat_map(|island| island.walk()).flat_map(referenced));

    let nested = builtin::new_module(cx, module.loc());
    cx.set_attrs(nested, module.attrs().with(sym!("sym_name"), name));
    cx.move_op(nested, Point::End(module.body()));
    for (index, &island) in islands.iter().enumerate() {
        outline_island(cx, island, nested, Name::new(&format!("{name}_func{index}")));
    }
    for function in &called {
        cx.at_end(nested.body()).clone_op(**function, &mut Mapping::new());
    }
    remove_unused(cx, module, &called);
    Ok(())
}

/// One with the metadata of a replicated computation, or an op for a single core.
fn is_tpu_island(op: Op) -> bool {
    let is_single_core = |op: Op| {
        op.str_attr(compile_device_type()) == Some("TPU") && !op.has_attr(replication_info())
    };
    op.is(executor::Island)
        && op.body().ops().any(|op| op.is(tf::TPUReplicateMetadata) || is_single_core(op))
}

fn outline_island(ed: &mut Editor, island: Op, nested: Op, name: Name) {
    let (function, captures) = outline(ed, island, nested, name);
    ed.set_visibility(*function, Visibility::Nested);
    let body = island.region(0).entry().unwrap_or_else(|| ed.add_block(island.region(0), []));
    let call = configured(tf::PartitionedCall.at(island.loc()))
        .operands(captures)
        .results(function.outputs().iter().copied())
        .attr(sym!("f"), Attr::new(AttrKind::Symbol(&[super::nested_module_name(), name])))
        .create(ed.at_end(body));
    executor::Yield.at(island.loc()).operands(call.results()).create(ed);
}

/// Erases those of `copied` that the rest of `module` does not need.
fn remove_unused(ed: &mut Editor, module: Op, copied: &[Function]) {
    let is_copied: HashSet<Function> = copied.iter().copied().collect();
    let others = Function::all_in(module).filter(|function| !is_copied.contains(function));
    let needed: HashSet<Function> = reachable(others).into_iter().collect();
    copied.iter().filter(|function| !needed.contains(function)).for_each(|f| ed.erase(**f));
}
