//! Replaces each TPU cluster with the ops that compile its function and run it on each core.
//!
//! `%y = "tf_device.cluster_func"(%x) {func = @f}` becomes these, each in a launch:
//! ```mlir
//! %status, %key = "tf._TPUCompileMlir"() {metadata = "...", mlir_module = "..."}
//! "tf.TPUCompileSucceededAssert"(%status)
//! %y = "tf.TPUExecute"(%x, %key)
//! ```

use tfmill_ir::{DYNAMIC, Dict};
use tfmill_wire::protobuf;

use super::calling::{Outputs, scatter};
use super::metadata;
use crate::prelude::*;
use crate::support::devices::{core_alias, host_alias, placement};
use crate::support::ops::program_key_type;
use crate::support::topology::Placement;

pub const PASS: Pass =
    Pass::on_module("tf-tpu-rewrite", "Compiles and runs each TPU cluster.", run).options(&[
        PassOption::new(
            "tpu-compile-metadata-debug",
            "false",
            "Write the metadata as text, which no runtime reads.",
        ),
    ]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let as_text = cx.option("tpu-compile-metadata-debug")?;
    let statuses = ops_of_kind(module, tf::TPUCompilationResult);
    let mut waiting: HashMap<Option<Attr>, Vec<Op>> = HashMap::default();
    for &status in &statuses {
        let name = status.attr(sym!("_tpu_compilation_status"));
        ensure!(status, name.is_some(), "missing '_tpu_compilation_status'");
        waiting.entry(name).or_default().push(status);
    }
    for cluster in ops_of_kind(module, device::ClusterFunc) {
        attrs::check_compile_and_replicate(cluster)?;
        if cluster.has_attr(attrs::replication_info()) {
            let statuses = waiting.get(&cluster.attr(attrs::replication_info()));
            rewrite(cx, cluster, statuses.map_or(&[], Vec::as_slice), as_text)?;
        }
    }
    for op in module.walk_post_order() {
        let problem = match op.kind() {
            // These belong to clusters that are not for TPUs.
            tf::TPUPartitionedInputV2 if op.users().any(|user| user.is(device::ClusterFunc)) => {
                continue;
            }
            tf::TPUPartitionedOutputV2 if op.operand(0).def_of(device::ClusterFunc).is_some() => {
                continue;
            }
            tf::TPUPartitionedInputV2 => {
                "Output of TPUPartitionedInputV2 must be in tpu computation."
            }
            tf::TPUPartitionedOutputV2 => {
                "Input of TPUPartitionedOutputV2 must be in tpu computation."
            }
            tf::TPUCompilationResult => "uses remain post rewrite",
            _ => continue,
        };
        if !op.is_unused() {
            return Err(op.bare_error(problem));
        }
        cx.erase(op);
    }
    Ok(())
}

fn rewrite(ed: &mut Editor, cluster: Op, statuses: &[Op], as_text: bool) -> Result {
    let placement = placement(cluster)?;
    let function = cluster
        .callee()
        .and_then(Function::new)
        .ok_or_else(|| cluster.error("must call a function"))?;
    let mut metadata = metadata::describe(cluster, function, &placement)?;
    let module = metadata::module_text(ed, function)?;
    metadata.mlir_fingerprint = farmhash::fingerprint64(&module);
    let mut bytes = Vec::new();
    let written = if as_text {
        protobuf::print(&metadata, &mut bytes)
    } else {
        protobuf::encode(&metadata).write_to(&mut bytes)
    };
    written.expect("writing to memory succeeds");

    let outer = holders::outer_op(cluster);
    let is_alone = outer == cluster || cluster.block().and_then(holders::only_op).is_some();
    ensure!(
        cluster,
        is_alone || placement.cores[0].len() == 1,
        "must be all that its region of a parallel execute holds and returns"
    );
    let compiled = compile(ed, cluster, &placement, Attr::string(bytes), Attr::string(module));
    check_status(ed, compiled, statuses, &placement.compiler);
    for placeholder in ops_of_kind(outer, tf::_XlaCompileMlirPlaceholderProgramKey) {
        ed.replace_op(placeholder, [compiled.result(1)]);
    }

    // A cluster that shares its region is replaced where it stands.
    let outer = if is_alone { outer } else { cluster };
    let inputs = scatter(ed.before(outer), cluster, &metadata)?;
    let outputs = Outputs::new(cluster, &metadata)?;
    let replicate = cluster.enclosing(device::Replicate);
    replicate.into_iter().for_each(|replicate| name_devices(ed, replicate, &placement));
    let mut launches = Vec::new();
    for (core, (operands, types)) in inputs.into_iter().zip(&outputs.types).enumerate() {
        let execute = tf::TPUExecute
            .at(cluster.loc())
            .operands(operands)
            .operand(compiled.result(core + 1))
            .results(types.iter().copied());
        let execute = execute.create(ed.before(outer));
        launches.push(launch(
            ed,
            execute,
            &replicate.map_or_else(|| placement.core(0, core), |_| core_alias(core)),
        ));
    }
    substitute(ed, cluster, outer, &launches, &outputs)
}

/// The launch that compiles the program, given the shapes that are not known yet.
fn compile(
    ed: &mut Editor,
    cluster: Op,
    placement: &Placement,
    metadata: Attr,
    module: Attr,
) -> Op {
    ed.before(holders::outer_op(cluster));
    let shape_of = |value| {
        tf::Shape
            .at(cluster.loc())
            .operand(value)
            .result(Type::tensor(&[DYNAMIC], Type::i64()))
            .value(ed)
    };
    let shapes: Vec<Value> = cluster
        .operands()
        .filter(|value| value.ty().static_shape().is_none())
        .map(shape_of)
        .collect();
    let compile = tf::_TPUCompileMlir
        .at(cluster.loc())
        .operands(shapes)
        .attr(sym!("metadata"), metadata)
        .attr(sym!("mlir_module"), module)
        .result(Type::tensor(&[], types::string()))
        .results(vec![program_key_type(); placement.cores[0].len()])
        .create(ed);
    launch(ed, compile, &placement.compiler)
}

/// Asserts that compiling went well, after an identity that keeps the name of each of `statuses`.
fn check_status(ed: &mut Editor, compiled: Op, statuses: &[Op], host: &str) {
    let mut status = compiled.result(0);
    ed.after(compiled);
    for &old in statuses {
        status = tf::Identity
            .at(old.loc())
            .operand(status)
            .result(status.ty())
            .attr(attrs::device(), device_of(old).unwrap_or(host))
            .value(ed);
        ed.replace_all_uses(old.result(0), compiled.result(0));
    }
    let check = tf::TPUCompileSucceededAssert.at(compiled.loc()).operand(status).create(ed);
    launch(ed, check, host);
}

fn name_devices(ed: &mut Editor, replicate: Op, placement: &Placement) {
    let replicas = || 0..placement.cores.len();
    let aliases = (0..placement.cores[0].len()).flat_map(|core| {
        [
            (
                Name::new(&core_alias(core)),
                Attr::array(replicas().map(|replica| placement.core(replica, core))),
            ),
            (
                Name::new(&host_alias(core)),
                Attr::array(replicas().map(|replica| placement.host(replica, core))),
            ),
        ]
    });
    ed.set_attr(replicate, sym!("devices"), Dict::new(aliases));
}

/// Runs `launches` in parallel with each other, and with whatever ran in parallel with `cluster`.
fn substitute(
    ed: &mut Editor,
    cluster: Op,
    outer: Op,
    launches: &[Op],
    outputs: &Outputs,
) -> Result {
    let is_parallel = outer != cluster;
    let sources =
        if is_parallel { holders::all_returned(outer) } else { cluster.results().to_vec() };
    let mut moved = Mapping::new();
    if launches.len() > 1 || outer.region_count() > 1 {
        let own: Vec<Block> =
            launches.iter().map(|&launch| holders::branch_of(ed, launch)).collect();
        let expand = |block| if Some(block) == cluster.block() { own.clone() } else { vec![block] };
        let branches = if is_parallel {
            holders::blocks(outer).flat_map(expand).collect()
        } else {
            own.clone()
        };
        let parallel = holders::parallel_execute(ed.before(outer), outer.loc(), &branches);
        moved.insert_all(holders::all_returned(parallel), parallel.results());
    }
    let by_core: Vec<Vec<Value>> = launches
        .iter()
        .map(|launch| launch.results().map(|value| moved.lookup(value)).collect())
        .collect();
    for (old, source) in outer.results().zip(sources) {
        if source.def() == Some(cluster) {
            outputs.gather(ed.before(outer), cluster, source.index(), old, &by_core)?;
        } else {
            ed.replace_all_uses(old, moved.lookup(source));
        }
    }
    ed.erase(outer);
    Ok(())
}
