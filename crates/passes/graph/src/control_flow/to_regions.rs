//! Turns `tf.If`, `tf.Case`, `tf.While` and `tf.GeneratorDataset` into their forms with regions.
//!
//! ```mlir
//! "tf.If"(%p, %x) {then_branch = @a, else_branch = @b}
//! ```
//! becomes `"tf.IfRegion"(%p) ({ call @a(%x) }, { call @b(%x) })`, for the inliner to finish.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Region, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::{call_with_casts, carried_attrs, generator_functions, scalar_bool, to_bool};
use tfmill_analysis::handle_flow::callees;

pub const PASS: Pass = Pass::on_module(
    "tf-functional-control-flow-to-regions",
    "Gives control flow regions in place of functions.",
    run,
)
.options(&[PassOption::new(
    "allow-passthrough-args",
    "false",
    "Make a loop's condition yield its arguments too.",
)]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let passes_through = cx.option("allow-passthrough-args")?;
    for op in module.walk_post_order() {
        let converted = match op.kind() {
            tf::If | tf::Case => branches(cx.before(op), op),
            tf::While => while_loop(cx.before(op), op, passes_through),
            tf::GeneratorDataset => generator(cx.before(op), op),
            _ => continue,
        };
        converted.ok_or_else(|| op.error("failed to convert to region form"))?;
    }
    Ok(())
}

fn as_condition(ed: &mut Editor, value: Value) -> Value {
    if value.ty() == scalar_bool() { value } else { to_bool(ed, value.loc(), value) }
}

fn branches(ed: &mut Editor, op: Op) -> Option<()> {
    let (functions, _) = callees(op)?;
    let mut new = match (op.kind(), &functions[..]) {
        (tf::If, [then, otherwise]) => {
            let condition = as_condition(ed, op.operand(0));
            // The test runs where the conditional does, on the host if that is marked for it.
            if let Some(test) = condition.def().filter(|_| condition != op.operand(0)) {
                ed.set_attrs(test, tf::inherited_attrs(op));
            }
            let new = tf::IfRegion.at(op.loc()).operand(condition);
            new.attr(sym!("_then_func_name"), then.name())
                .attr(sym!("_else_func_name"), otherwise.name())
        }
        _ => tf::CaseRegion.at(op.loc()).operand(op.operand(0)),
    };
    new = new.attrs(carried_attrs(op, &[sym!("is_stateless")])).empty_regions(functions.len());
    let new = new.results(op.results().types()).create(ed);
    for (region, function) in new.regions().zip(functions) {
        let block = ed.add_block(region, []);
        let call = call_with_casts(ed.at_end(block), op.loc(), function, op.operands().skip(1));
        tf::Yield.at(op.loc()).operands(call.results()).create(ed);
    }
    ed.replace_op(op, new.results());
    Some(())
}

/// Gives `region` the arguments of `function`, and a call of it.
fn forward(ed: &mut Editor, op: Op, region: Region, function: Function) -> Op {
    let block = ed.add_block(region, function.inputs().iter().copied());
    call_with_casts(ed.at_end(block), op.loc(), function, block.arguments())
}

fn while_loop(ed: &mut Editor, op: Op, passes_through: bool) -> Option<()> {
    let [cond, body] = callees(op)?.0[..] else { return None };
    let attrs = carried_attrs(op, &[sym!("is_stateless"), sym!("shape_invariant")]);
    let new = tf::WhileRegion.at(op.loc()).operands(op.operands()).attrs(attrs).empty_regions(2);
    let new = new
        .optional_attr(sym!("parallel_iterations"), op.attr_or_default(sym!("parallel_iterations")))
        .replace(ed, op);

    let test = forward(ed, op, new.region(0), cond);
    let test = as_condition(ed, test.result(0));
    tf::Yield
        .at(op.loc())
        .operand(test)
        .operands(new.region(0).arguments().filter(|_| passes_through))
        .create(ed);
    let step = forward(ed, op, new.region(1), body);
    tf::Yield.at(op.loc()).operands(step.results()).create(ed);
    Some(())
}

fn generator(ed: &mut Editor, op: Op) -> Option<()> {
    let names = generator_functions();
    let functions =
        names.iter().map(|&name| Function::named_by(op, name)).collect::<Option<Vec<_>>>()?;
    let attrs = op.attrs().filtered(|name, _| !names.contains(&name));
    let new = tf::GeneratorDatasetRegion
        .at(op.loc())
        .operands(op.operands())
        .attrs(attrs)
        .empty_regions(3)
        .replace(ed, op);
    for (region, function) in new.regions().zip(functions) {
        let call = forward(ed, op, region, function);
        tf::Yield.at(op.loc()).operands(call.results()).create(ed);
    }
    Some(())
}
