//! Lets XLA keep the mirrored variables of a training loop in a layout of its choice.
//!
//! A `tf.TPUReshardVariables` before each step puts them in that layout, and does nothing if they
//! already are. Another after the loop restores the usual one.

use tfmill_wire::tensorflow::tpu::{CompileMetadata, VariableSharding};

use crate::prelude::*;
use crate::program::metadata;
use crate::support::devices::core_alias;
use crate::support::ops::{behind_identities, string_constant};

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-variable-runtime-reformatting",
    "Lets XLA lay out the variables of a training loop.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let names = ops_of_kind(module, tf::VarHandleOp)
        .into_iter()
        .filter_map(|op| op.str_attr(sym!("shared_name")));
    let taken: HashSet<&str> = names.collect();
    let mut names = (0..)
        .map(|number| format!("VariablesFormatState_{number}"))
        .filter(|name| !taken.contains(name.as_str()));
    for the_loop in ops_of_kind(module, tf::WhileRegion) {
        let [replicate] = ops_of_kind(the_loop, device::Replicate)[..] else { continue };
        let [execute] = ops_of_kind(replicate, tf::TPUExecuteAndUpdateVariables)[..] else {
            continue;
        };
        let (Some(compile), Some(devices)) =
            (metadata::compile_op_of(execute), holders::aliased_devices(replicate, &core_alias(0)))
        else {
            continue;
        };
        let has_one_core = holders::aliased_devices(replicate, &core_alias(1)).is_none();
        if !has_one_core
            || replicate.enclosing(tf::WhileRegion) != Some(the_loop)
            || holders::launch_around(execute).is_none()
        {
            continue;
        }
        let mut metadata = metadata::read(compile)?;
        let variables = choose(the_loop, replicate, execute, &mut metadata);
        if variables.is_empty() {
            continue;
        }
        metadata::write(cx, compile, &metadata);
        let ty = Type::tensor(&[], types::resource(&[Type::tensor(&[2], types::string())]));
        let state = |(&device, name): (&&str, String)| {
            tf::VarHandleOp
                .at(the_loop.loc())
                .attr(sym!("shared_name"), name)
                .attr(attrs::device(), device)
                .result(ty)
                .value(cx.before(the_loop))
        };
        let states: Vec<Value> = devices.iter().zip(&mut names).map(state).collect();
        restore_after(cx, the_loop, replicate, &variables, &states);
        let state = holders::add_input(cx, replicate, &states);
        let key = execute.operand(execute.operand_count() - 1);
        reshard(
            cx.before(execute.parent().unwrap_or(execute)),
            the_loop.loc(),
            variables,
            key,
            state,
        );
        // The indices no longer fit, and have served their purpose.
        cx.remove_attr(replicate, holders::mirrored_indices());
    }
    Ok(())
}

/// The operands of `execute` that are updated mirrored variables, and that nothing else in the loop
/// sees. Notes them in `metadata`.
fn choose(the_loop: Op, replicate: Op, execute: Op, metadata: &mut CompileMetadata) -> Vec<Value> {
    let mirrored = replicate.ints_attr(holders::mirrored_indices()).unwrap_or_default();
    let [reads, updates] = [sym!("device_var_reads_indices"), sym!("device_var_updates_indices")]
        .map(|name| execute.ints_attr(name).unwrap_or_default());
    let is_private = |handle: Value| {
        !the_loop.regions().any(|region| region.defines(handle))
            && handle.users().all(|user| user == replicate || !the_loop.contains(user))
    };
    let mut chosen = Vec::new();
    for (read, update) in reads.into_iter().zip(updates).filter(|&(_, update)| update >= 0) {
        let (Some(variable), Some(argument)) =
            (execute.operands().get(read as usize), metadata.args.get_mut(read as usize))
        else {
            continue;
        };
        let input = behind_identities(variable);
        let is_mirrored = holders::replicate_of(input) == Some(replicate)
            && mirrored.contains(&(input.index() as i64));
        let is_wide =
            types::only_subtype(input.ty()).is_some_and(|ty| ty.element().bit_width() == Some(64));
        if is_mirrored
            && !is_wide
            && input.has_one_use()
            && variable.has_one_use()
            && device::replica_operands(replicate, input.index()).all(is_private)
        {
            (argument.enable_xla_sharding, argument.retval_index_for_sharding) =
                (VariableSharding::ALLOWED, update as i32);
            chosen.push(variable);
        }
    }
    chosen
}

fn reshard(ed: &mut Editor, loc: Loc, variables: Vec<Value>, key: Value, state: Value) {
    let op = tf::TPUReshardVariables.at(loc).operands(variables).operands([key, state]).create(ed);
    launch(ed, op, &core_alias(0));
}

fn restore_after(
    ed: &mut Editor,
    the_loop: Op,
    replicate: Op,
    variables: &[Value],
    states: &[Value],
) {
    let loc = the_loop.loc();
    let usual = string_constant(ed.after(the_loop), loc, &[3], "");
    let inherited =
        replicate.attrs().filtered(|name, _| name == sym!("n") || name == sym!("devices"));
    let restore = device::Replicate
        .at(loc)
        .attrs(inherited)
        .attr(sym!("operandSegmentSizes"), holders::segment_sizes(&[0, 0]))
        .empty_regions(1)
        .create(ed);
    let body = ed.add_block(restore.region(0), []);
    let end = device::Return.at(loc).create(ed.at_end(body));
    let add = |&variable: &Value| {
        holders::add_input(
            ed,
            restore,
            &device::replica_operands(replicate, behind_identities(variable).index()).to_vec(),
        )
    };
    let inputs = variables.iter().map(add).collect();
    let state = holders::add_input(ed, restore, states);
    reshard(ed.before(end), loc, inputs, usual, state);
}
