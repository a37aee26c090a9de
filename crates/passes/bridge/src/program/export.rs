//! Readies a TPU program for the compiler that takes TensorFlow graphs.
//!
//! Shardings of arguments become `tf.XlaSharding` ops, `tf._XlaHostComputeMlir` becomes
//! `tf.XlaHostCompute`, and ops that talk to the host are chained by `_xla_token_input_nodes`.

use tfmill_rewrite::outlining::FunctionNames;
use tfmill_rewrite::{Greedy, RuleSet, apply_greedily};
use tfmill_syntax::{ParseOptions, parse_module};

use crate::prelude::*;
use crate::support::ops::{end_of, program_key_type};

pub const PASS: Pass = Pass::on_module(
    "prepare-tpu-computation-for-tf-export",
    "Readies a TPU program for export as a graph.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut names = FunctionNames::default();
    Function::all_in(module).for_each(|function| annotate_arguments(cx, function));
    for op in module.walk_post_order() {
        let suffix = match op.kind() {
            tf::_XlaHostComputeMlir => {
                lower_host_compute(cx, op, module, &mut names)?;
                continue;
            }
            tf::XlaSendToHost => "dtoh",
            tf::XlaRecvFromHost => "htod",
            _ => continue,
        };
        cx.set_attr(
            op,
            sym!("key"),
            format!("{}_{suffix}_0", op.str_attr(sym!("key")).unwrap_or_default()),
        );
    }
    apply_greedily(cx, module, &RuleSet::new(), Greedy::BOTTOM_UP);
    chain_tokens(cx, module, &mut names)
}

fn annotate_arguments(ed: &mut Editor, function: Function) {
    let Some(entry) = function.entry() else { return };
    ed.at_start(entry);
    for argument in entry.arguments() {
        let sharding = function.arg_attr(argument.index(), sym!("mhlo.sharding"));
        let Some(sharding) =
            sharding.filter(|attr| attr.as_bytes().is_some_and(|bytes| !bytes.is_empty()))
        else {
            continue;
        };
        let op = tf::XlaSharding
            .at(function.loc())
            .operand(argument)
            .attr(sym!("sharding"), sharding)
            .attr(sym!("_XlaSharding"), sharding)
            .result(argument.ty())
            .create(ed);
        ed.replace_uses_if(argument, op.result(0), |operand| operand.user() != op);
    }
    let dicts: Vec<_> =
        function.all_arg_attrs().iter().map(|dict| dict.without(sym!("mhlo.sharding"))).collect();
    function.set_all_arg_attrs(ed, &dicts);
}

fn lower_host_compute(ed: &mut Editor, op: Op, module: Op, names: &mut FunctionNames) -> Result {
    let text =
        op.attr(sym!("host_mlir_module")).and_then(Attr::as_bytes).filter(|text| !text.is_empty());
    let graph = text.map(|text| shape_graph(ed, op, text, module, names)).transpose()?;
    let keys = op.attrs().filtered(|name, _| name == sym!("send_key") || name == sym!("recv_key"));
    tf::XlaHostCompute
        .at(op.loc())
        .operands(op.operands())
        .attrs(keys)
        .attr(sym!("ancestors"), Attr::array([""; 0]))
        .attr(sym!("cost_estimate_ns"), 1_000_000_i64)
        .attr(sym!("key"), "")
        .attr(
            sym!("shapes"),
            Attr::array(op.results().map(|result| types::shape_attr(result.ty().shape()))),
        )
        .attr(sym!("tpu_core"), 0_i64)
        .optional_attr(sym!("shape_inference_graph"), graph)
        .replace(ed, op);
    Ok(())
}

/// Copies the host's function into `module`, receiving its arguments and sending its results.
fn shape_graph(
    ed: &mut Editor,
    op: Op,
    text: &[u8],
    module: Op,
    names: &mut FunctionNames,
) -> Result<Attr> {
    let parsed = parse_module(text, "-", &ParseOptions::default())
        .ok()
        .filter(|&parsed| tfmill_ir::verify(parsed).is_empty());
    let host = parsed
        .and_then(|parsed| Function::new(parsed.lookup_symbol(sym!("host_func"))?))
        .filter(|host| host.entry().is_some());
    let host =
        host.ok_or_else(|| op.error("has no valid 'host_func' in its 'host_mlir_module'"))?;
    let name = names.unique(module, "host_func");
    ed.set_attr(*host, sym!("sym_name"), name);
    let entry = ed.at_end(module.body()).clone_op(*host, &mut Mapping::new()).body();

    let transfer = |kind: OpKind, key| {
        kind.at(op.loc())
            .attr(sym!("device_ordinal"), 0_i64)
            .attr(sym!("device_type"), "TPU")
            .optional_attr(sym!("key"), op.attr(key))
    };
    let program = tf::_XlaCompileMlirPlaceholderProgramKey
        .at(op.loc())
        .result(program_key_type())
        .value(ed.at_start(entry));
    let received = transfer(tf::_XlaRecvAtHost, sym!("send_key"))
        .operand(program)
        .results(entry.arguments().types())
        .create(ed);
    entry.arguments().zip(received.results()).for_each(|(old, new)| ed.replace_all_uses(old, new));
    transfer(tf::_XlaSendFromHost, sym!("recv_key"))
        .operands(returned(entry))
        .operand(program)
        .create(ed.before(end_of(entry)));
    Ok(Attr::symbol(name))
}

fn chain_tokens(ed: &mut Editor, module: Op, names: &mut FunctionNames) -> Result {
    let is_transfer =
        |op: Op| matches!(op.kind(), tf::XlaHostCompute | tf::XlaSendToHost | tf::XlaRecvFromHost);
    // The transfers, and the ops and functions that hold or call any.
    let (users, mut talking) = (module.symbol_users(), HashSet::default());
    let mut pending: Vec<Op> = module.walk().filter(|&op| is_transfer(op)).collect();
    while let Some(op) = pending.pop() {
        match Function::new(op) {
            _ if !talking.insert(op) => {}
            Some(function) => pending.extend(users.get(&function.name()).into_iter().flatten()),
            None => pending.extend(op.parent().filter(|&parent| parent != module)),
        }
    }
    let mut previous: HashMap<Option<Block>, Attr> = HashMap::default();
    for op in
        module.walk_post_order().filter(|&op| talking.contains(&op) && Function::new(op).is_none())
    {
        let passes_tokens = matches!(
            op.kind(),
            tf::IfRegion
                | tf::WhileRegion
                | tf::CaseRegion
                | tf::PartitionedCall
                | tf::StatefulPartitionedCall
                | tf::LegacyCall
                | tf::XlaCallModule
        );
        ensure!(
            op,
            passes_tokens || is_transfer(op),
            "does not support subcomputations with tf/xla communication ops"
        );

        let name = Attr::from(names.base(op));
        let input =
            previous.insert(op.block(), name).unwrap_or_else(|| "_xla_token_arg_node".into());
        ed.set_attr(op, sym!("_xla_original_oc_node_name"), name);
        ed.set_attr(op, sym!("_xla_token_input_nodes"), Attr::array([input]));
    }
    Ok(())
}
