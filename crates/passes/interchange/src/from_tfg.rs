//! Turns Grappler's graphs and functions into functions that hold a `tf_executor.graph`.
//!
//! `%y, %c = Neg(%x) [%after]` becomes `%y, %c = tf_executor.island(%after) wraps "tf.Neg"(%x)`.

use tfmill_dialect_interchange::tfg;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::executor::{self, control_operands, data_operands, data_results};
use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Dict, Editor, Op, OpKind, Point, Result, Type, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::schedule::reorder;

pub const PASS: Pass =
    Pass::on_module("tfe-legalize-tfg", "Turns tfg graphs into executor graphs.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let holders = module.body().ops().filter(|op| matches!(op.kind(), tfg::Graph | tfg::Func));
    for holder in holders.collect::<Vec<_>>() {
        if let Some(versions) = holder.attr(sym!("version")).and_then(types::versions_dict) {
            cx.set_attr(module, sym!("tf.versions"), versions.as_attr());
        }
        let graph = convert_holder(cx, module, holder);
        for node in graph.body().body_ops().collect::<Vec<_>>() {
            convert_node(cx, node)?;
        }
        if let Some(node) = reorder(cx, graph.body(), |_| "", |_| Vec::new()) {
            return Err(node.error("depends on a cycle that has no NextIteration"));
        }
    }
    Ok(())
}

/// Gives the new graph, whose nodes are still those of `tfg`.
fn convert_holder(ed: &mut Editor, module: Op, holder: Op) -> Op {
    let (loc, old) = (holder.loc(), holder.region(0).entry());
    let signature = holder.type_attr(sym!("function_type")).and_then(Type::signature);
    let (inputs, outputs) = signature.unwrap_or_default();
    let name = holder.symbol_name().unwrap_or_else(|| module.unused_symbol_name("main"));
    let function = Function::create(ed.at(Point::Detached), loc, name, inputs, outputs);
    if holder.is(tfg::Func) {
        ed.set_attrs(*function, holder.attrs());
        function.retain_signature_attrs(ed, |name, _| !name.starts_with("tfg."));
    }

    let graph = executor::Graph.at(loc).results(outputs.iter().copied()).empty_regions(1);
    let graph = graph.create(ed.at_end(function.body()));
    func::Return.at(loc).operands(graph.results()).create(ed);
    let block = ed.add_block(graph.region(0), []);
    if let Some(old) = old {
        ed.inline_block(old, Point::End(block), &function.arguments().to_vec());
    }
    let end = block.last().filter(|op| op.is(tfg::Return));
    executor::Fetch
        .at(loc)
        .operands(end.into_iter().flat_map(Op::operands))
        .create(ed.at_end(block));
    end.into_iter().for_each(|end| ed.erase(end));
    let place = Point::after(holder);
    ed.erase(holder);
    ed.move_op(*function, place);
    graph
}

fn attrs_of(node: Op) -> Dict {
    let attrs = node.attrs().without(tfg::device_attr());
    match node.str_attr(tfg::device_attr()) {
        Some(given) => {
            let canonical =
                DeviceName::parse(given).map_or(given.to_owned(), |name| name.to_string());
            attrs.with(sym!("device"), Attr::string(canonical))
        }
        None => attrs,
    }
}

fn convert_node(ed: &mut Editor, node: Op) -> Result {
    let is_node = node.dialect_name() == "tfg"
        && node.results().next_back().is_some_and(executor::is_control);
    ensure!(node, is_node, "is not a node of a graph");
    let (name, loc) = (node.info().short_name(), node.loc());
    if name == "NextIteration" {
        return convert_back_edge(ed, node);
    }
    let own = ["Switch", "_SwitchN", "Merge", "Enter", "Exit", "LoopCond", "ControlTrigger"];
    if own.contains(&name) {
        let kind = OpKind::named(&format!("tf_executor.{name}"));
        let is_default =
            |name, attr| kind.info().attr_spec(name).is_some_and(|spec| spec.default == Some(attr));
        let attrs = attrs_of(node).filtered(|name, attr| !is_default(name, attr));
        kind.at(loc).operands(node.operands()).attrs(attrs).replace(ed, node);
        return Ok(());
    }

    let callee = Attr::symbol(name.into());
    let new = match node.resolve(callee).filter(|_| OpKind::listed(&format!("tf.{name}")).is_none())
    {
        Some(_) => {
            let flag = sym!("_disable_call_shape_inference");
            let call = tf::LegacyCall.at(loc).attr(sym!("f"), callee).attr(flag, node.flag(flag));
            call.optional_attr(sym!("device"), attrs_of(node).get(sym!("device")))
        }
        None => OpKind::named(&format!("tf.{name}")).at(loc).attrs(attrs_of(node)),
    };
    let op = new
        .operands(data_operands(node))
        .results(data_results(node).types())
        .create(ed.before(node));
    let island = executor::wrap(ed, op, control_operands(node));
    ed.replace_op(node, island.results());
    Ok(())
}

fn convert_back_edge(ed: &mut Editor, node: Op) -> Result {
    let has_one = data_operands(node).len() == 1 && node.result_count() == 2;
    ensure!(node, has_one, "must have one input and one output");
    let types = [node.operand(0).ty(), executor::token_type(), executor::control_type()];
    let source =
        executor::NextIterationSource.at(node.loc()).results(types).create(ed.before(node));
    executor::NextIterationSink
        .at(node.loc())
        .operand(source.result(1))
        .operands(node.operands())
        .create(ed);
    ed.replace_op(node, [source.result(0), source.result(2)]);
    Ok(())
}
