//! Turns TPU clusters into calls of IFRT programs, which are compiled when they are first called.
//!
//! `"tf_device.cluster_func"(%x) {func = @f}` becomes `"tf.IfrtCall"(%x) {program_id = 7}`, and a copy
//! of `@f` gets that id and the compiler's metadata.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{device, tf, types};
use tfmill_ir::{Attr, Editor, HashMap, HashSet, Name, Op, Result, Type, Visibility, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_tensorflow_proto::{data_type, shape, sharding};
use tfmill_wire::protobuf::to_short_text;
use tfmill_wire::tensorflow::tpu::{
    Argument, ArgumentKind, CompileMetadata, OpSharding, Retval, StepMarkerLocation,
};

use super::variable_indices;

pub const PASS: Pass =
    Pass::on_module("rewrite-cluster-to-ifrt-call", "Turns TPU clusters into IFRT calls.", run);

fn id_attr() -> Name {
    sym!("tfrt_ifrt_serving.program_id")
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let taken: HashSet<i64> = module.body().ops().filter_map(|op| op.int_attr(id_attr())).collect();
    let (mut ids, mut programs) = ((1..).filter(|id| !taken.contains(id)), HashMap::default());
    for op in module.walk_post_order() {
        if op.is(tf::TPUCompilationResult) {
            ensure!(op, op.is_unused(), "is used, but IFRT reports failures by itself");
            cx.erase(op);
        } else if op.is(device::ClusterFunc) {
            let callee = Function::named_by(op, sym!("func"))
                .ok_or_else(|| op.error("names no function"))?;
            let assignment =
                op.attr(sym!("device_assignment")).unwrap_or_else(|| Attr::array::<Attr>([]));
            let settings = [Attr::string(one_line(&metadata(op)?)), assignment];
            let id = *programs.entry((callee, settings)).or_insert_with(|| {
                let id = ids.next().expect("the numbers do not run out");
                make_program(cx, callee, id, settings);
                id
            });
            (tf::IfrtCall.at(op.loc()).operands(op.operands()).attr(sym!("program_id"), id))
                .attr(variable_indices(), Attr::array::<Attr>([]))
                .replace(cx, op);
        }
    }
    Ok(())
}

fn make_program(ed: &mut Editor, callee: Function, id: i64, [metadata, assignment]: [Attr; 2]) {
    let program = callee.duplicate(ed, &format!("_ifrt_program_{}", callee.name()));
    ed.move_before(*program, *callee);
    // No symbol refers to it, and it must not be dropped.
    ed.set_visibility(*program, Visibility::Public);
    ed.set_attr(*program, id_attr(), id);
    ed.set_attr(*program, sym!("__tpu_compile_metadata_text"), metadata);
    ed.set_attr(*program, sym!("device_assignment"), assignment);
}

/// Each field is followed by a space.
fn one_line(metadata: &CompileMetadata) -> Vec<u8> {
    [to_short_text(metadata).trim_ascii_end(), b" "].concat()
}

fn shardings(cluster: Op, name: Name, count: usize) -> Result<Vec<OpSharding>> {
    let listed = cluster.attr(name).and_then(Attr::as_array).filter(|all| all.len() == count);
    let parsed = listed.and_then(|all| all.iter().map(|&attr| sharding::parse(attr)).collect());
    parsed.ok_or_else(|| cluster.error(format_args!("requires '{name}' to hold {count} shardings")))
}

fn metadata(cluster: Op) -> Result<CompileMetadata> {
    let inputs = shardings(cluster, sym!("input_sharding_configuration"), cluster.operand_count())?;
    let outputs =
        shardings(cluster, sym!("output_sharding_configuration"), cluster.result_count())?;
    let argument = |(ty, sharding): (Type, OpSharding)| {
        let dtype = data_type(ty).filter(|_| !types::is_resource(ty));
        Ok(Argument {
            dtype: dtype
                .ok_or_else(|| cluster.error(format_args!("cannot pass '{ty}' to IFRT")))?,
            shape: Some(shape(ty)),
            kind: ArgumentKind::PARAMETER,
            sharding: Some(sharding),
            is_bounded_dynamic_dim: vec![false],
            ..Argument::default()
        })
    };
    let cores = cluster.int_attr(sym!("num_cores_per_replica")).and_then(|n| i32::try_from(n).ok());
    let marker =
        cluster.str_attr(sym!("step_marker_location")).and_then(StepMarkerLocation::from_name);
    Ok(CompileMetadata {
        args: cluster.operands().types().zip(inputs).map(argument).collect::<Result<_>>()?,
        retvals: outputs.into_iter().map(|sharding| Retval { sharding: Some(sharding) }).collect(),
        num_replicas: 1,
        num_cores_per_replica: cores
            .ok_or_else(|| cluster.error("requires attribute 'num_cores_per_replica'"))?,
        step_marker_location: marker.unwrap_or_default(),
        use_spmd_for_xla_partitioning: cluster.flag(sym!("use_spmd_for_xla_partitioning")),
        ..CompileMetadata::default()
    })
}
