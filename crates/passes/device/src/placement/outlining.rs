//! Turns the body of each cluster or launch into a function of what it captures.
//!
//! ```mlir
//! %y = "tf_device.cluster"() ({
//!   %0 = "tf.Neg"(%x)
//!   tf_device.return %0
//! })
//! ```
//! becomes `%y = "tf_device.cluster_func"(%x) <{func = @_func}>`.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::device;
use tfmill_dialect_tensorflow::device::regions::returned;
use tfmill_ir::{Attr, Editor, Name, Op, OpKind, Point, Result, Value, Visibility, sym};
use tfmill_rewrite::outlining::{FunctionNames, pass_as_arguments};
use tfmill_rewrite::{Pass, PassContext, PassOption};

const OPTIONS: &[PassOption] = &[PassOption::new(
    "globally-unique-func-names",
    "true",
    "Accepted for compatibility. Names are unique within the module either way.",
)];

pub const CLUSTERS: Pass =
    Pass::on_module("tf-device-cluster-outlining", "Outlines each cluster.", |cx, module| {
        run(cx, module, device::Cluster, device::ClusterFunc)
    })
    .options(OPTIONS);

pub const LAUNCHES: Pass =
    Pass::on_module("tf-device-launch-outlining", "Outlines each launch.", |cx, module| {
        run(cx, module, device::Launch, device::LaunchFunc)
    })
    .options(OPTIONS);

fn run(cx: &mut PassContext<'_>, module: Op, holder: OpKind, call: OpKind) -> Result {
    let mut names = FunctionNames::default();
    let name_attr = sym!("_cluster_outlined_function_name");
    for op in module.walk_post_order().filter(|op| op.is(holder)) {
        let table = op.symbol_table().unwrap_or(module);
        let name = names.unique(table, op.str_attr(name_attr).unwrap_or("_func"));
        let (function, captures) = outline(cx, op, table, name);
        cx.set_visibility(*function, Visibility::Private);
        let attrs = op.attrs().without(name_attr).with(sym!("func"), Attr::symbol(name));
        call.at(op.loc()).operands(captures).attrs(attrs).replace(cx, op);
    }
    Ok(())
}

/// Moves the one block of `op` to a new function at the end of `module`. Also gives the values
/// that its arguments stand for.
pub fn outline(ed: &mut Editor, op: Op, module: Op, name: Name) -> (Function, Vec<Value>) {
    let (captures, body) = (op.region(0).captures(), op.body());
    pass_as_arguments(ed, op.region(0), &captures);
    let results = returned(body);
    let inputs = body.arguments().type_vec();
    let outputs: Vec<_> = results.iter().map(|value| value.ty()).collect();
    let function = Function::create(ed.at_end(module.body()), op.loc(), name, &inputs, &outputs);
    if let Some(end) = body.terminator() {
        func::Return.at(end.loc()).operands(results).replace(ed, end);
    }
    let entry = function.entry().expect("a new function has a block");
    ed.inline_block(body, Point::End(entry), &entry.arguments().to_vec());
    (function, captures)
}
