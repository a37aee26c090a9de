//! What `tf._TPUCompileMlir` is told about a program: its module, arguments and results.

use tfmill_analysis::referenced;
use tfmill_ir::Visibility;
use tfmill_wire::Bytes;
use tfmill_wire::protobuf::{decode, encode};
use tfmill_wire::tensorflow::tpu::{
    Argument, ArgumentKind, CompileMetadata, OpSharding, Retval, StepMarkerLocation,
};

use crate::prelude::*;
use crate::support::devices::required;
use crate::support::topology::Placement;
use crate::support::{modules, sharding};

pub fn describe(cluster: Op, function: Function, placement: &Placement) -> Result<CompileMetadata> {
    let marker = required(cluster, "step_marker_location", Attr::as_str)?;
    let location = if marker.is_empty() {
        Some(StepMarkerLocation::default())
    } else {
        StepMarkerLocation::from_name(marker)
    };
    let step_marker_location = location.ok_or_else(|| {
        cluster.error(format_args!("bad 'step_marker_location' attribute with value '{marker}'"))
    })?;
    let options = cluster.attr(sym!("tpu_compile_options_proto")).and_then(Attr::as_bytes);
    let compile_options = options
        .map(|bytes| decode(&Bytes::from_static(bytes)))
        .transpose()
        .map_err(|_| cluster.error("failed to parse 'tpu_compile_options_proto'"))?;
    let inputs = shardings(cluster, "input_sharding_configuration", cluster.operand_count())?;
    let args = inputs
        .into_iter()
        .enumerate()
        .map(|(index, sharding)| argument(cluster, function, index, sharding))
        .collect::<Result<_>>()?;
    let outputs = shardings(cluster, "output_sharding_configuration", cluster.result_count())?;
    Ok(CompileMetadata {
        args,
        retvals: outputs.into_iter().map(|sharding| Retval { sharding: Some(sharding) }).collect(),
        num_replicas: placement.cores.len() as i32,
        num_cores_per_replica: placement.cores[0].len() as i32,
        device_assignment: placement.assignment.clone(),
        step_marker_location,
        use_spmd_for_xla_partitioning: required(
            cluster,
            "use_spmd_for_xla_partitioning",
            Attr::as_bool,
        )?,
        mlir_fingerprint: 0,
        compile_options,
        use_shardy_partitioner: cluster.flag(sym!("use_shardy_partitioner")),
    })
}

fn shardings(cluster: Op, name: &str, count: usize) -> Result<Vec<OpSharding>> {
    let items = required(cluster, name, Attr::as_array)?;
    ensure!(
        cluster,
        items.len() == count,
        "bad '{name}' attribute, expected array attribute of size {count}, got size {}",
        items.len()
    );
    let read = |(index, &item): (usize, &Attr)| {
        let bad = |problem: String| {
            cluster.error(format_args!("bad '{name}' attribute at index {index}{problem}"))
        };
        let text =
            String::from_utf8_lossy(item.as_bytes().ok_or_else(|| bad(", not a string".into()))?);
        sharding::parse(item)
            .ok_or_else(|| bad(format!(" with value '{text}': failed to parse to xla::OpSharding")))
    };
    items.iter().enumerate().map(read).collect()
}

fn argument(
    cluster: Op,
    function: Function,
    index: usize,
    sharding: OpSharding,
) -> Result<Argument> {
    let ty = cluster.operand(index).ty();
    let dtype = tfmill_tensorflow_proto::data_type(ty.element())
        .filter(|_| types::is_valid_element(ty.element()))
        .ok_or_else(|| {
            cluster.error(format_args!(
                "failed to determine operand type at index {index}: Converting {} to DataType",
                ty.element()
            ))
        })?;
    let is_same = function.arg_attr(index, sym!("mhlo.is_same_data_across_replicas"));
    let bounded = cluster.ints_attr(sym!("_dynamic_arg_index")).unwrap_or_default();
    Ok(Argument {
        dtype,
        shape: Some(tfmill_tensorflow_proto::shape(ty)),
        kind: if types::is_resource(ty) { ArgumentKind::VARIABLE } else { ArgumentKind::PARAMETER },
        sharding: Some(sharding),
        is_same_data_across_replicas: is_same.and_then(Attr::as_bool) == Some(true),
        is_bounded_dynamic_dim: vec![bounded.contains(&(index as i64))],
        ..Argument::default()
    })
}

/// The text of a module with `entry` for its `main`, and all the functions that it needs.
pub fn module_text(ed: &mut Editor, entry: Function) -> Result<Vec<u8>> {
    let source = entry.parent().expect("a function is in a module");
    let versions = source
        .attr(sym!("tf.versions"))
        .ok_or_else(|| source.bare_error("requires attribute 'tf.versions'"))?;
    let module = modules::new_module(ed);
    ed.set_attr(module, sym!("tf.versions"), versions);
    ed.set_attr(module, sym!("sym_name"), "module_unknown_graph");

    // The entry takes the name of any other `main`, and leaves its own to that.
    let swap = |name: Name| match name {
        _ if name == entry.name() => Some(sym!("main")),
        _ => (name == sym!("main")).then(|| entry.name()),
    };
    let (mut pending, mut seen) = (vec![entry], HashSet::default());
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        pending.extend(function.walk().flat_map(referenced));
        let copy = ed.with_point(Point::End(module.body()), |ed| {
            ed.clone_op(*function, &mut Mapping::new())
        });
        ed.set_attr(copy, sym!("sym_name"), swap(function.name()).unwrap_or(function.name()));
        ed.set_visibility(
            copy,
            if function == entry { Visibility::Public } else { Visibility::Private },
        );
        copy.walk_post_order().for_each(|op| ed.rename_symbol_refs(op, &swap));
    }
    Ok(modules::into_text(ed, module))
}

/// The `tf._TPUCompileMlir`, alone in its launch, that makes the program which `execute` runs.
pub fn compile_op_of(execute: Op) -> Option<Op> {
    let launch = execute.operands().next_back()?.def_of(device::Launch)?;
    holders::only_op(launch.body()).filter(|op| op.is(tf::_TPUCompileMlir))
}

pub fn read(compile: Op) -> Result<CompileMetadata> {
    let bytes = compile.attr(sym!("metadata")).and_then(Attr::as_bytes).unwrap_or_default();
    decode(&Bytes::from_static(bytes))
        .map_err(|_| compile.error("has a 'metadata' that cannot be parsed"))
}

pub fn write(ed: &mut Editor, compile: Op, metadata: &CompileMetadata) {
    ed.set_attr(compile, sym!("metadata"), Attr::string(encode(metadata).to_vec()));
}
