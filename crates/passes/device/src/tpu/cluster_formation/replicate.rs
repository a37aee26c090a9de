//! Wraps a cluster in a `tf_device.replicate`, which takes over from the ops that marked its
//! replicated inputs and outputs.

use tfmill_dialect_tensorflow::{device, tf};
use tfmill_ir::{Attr, Editor, HashSet, Op, Point, Result, Type, Value, ensure, sym};

/// What one result of the cluster becomes.
struct Output {
    value: Value,
    /// For each replica, the op that splits it among the cores. Empty if it stays whole.
    splits: Vec<Op>,
}

impl Output {
    fn types(&self) -> Vec<Type> {
        self.splits.first().map_or(vec![self.value.ty()], |split| split.results().type_vec())
    }
}

pub fn replicate(ed: &mut Editor, cluster: Op, replicas: i64, cores: i64) -> Result {
    if replicas < 1 {
        return Err(cluster.bare_error("requires 'num_replicas' int attribute to be at least 1"));
    }
    ensure!(cluster, replicas <= 1 << 20, "has too many replicas: {replicas}");
    if replicas == 1 {
        return Ok(());
    }
    let replicas = replicas as usize;
    let (inputs, joins) = inputs(cluster, replicas, cores)?;
    let outputs: Vec<Output> =
        cluster.results().map(|value| output(ed, value, replicas)).collect::<Result<_>>()?;

    let replicate = create(ed, cluster, &inputs, &outputs, replicas);
    let body = ed.add_block(replicate.region(0), inputs.iter().map(|input| input.ty()));
    joins.iter().chain([&cluster]).for_each(|&op| ed.move_op(op, Point::End(body)));
    for (input, argument) in inputs.iter().zip(body.arguments()) {
        ed.replace_uses_if(input.result(0), argument, |operand| replicate.contains(operand.user()));
    }
    let mut returned = Vec::new();
    for output in outputs {
        let results = replicate
            .results()
            .slice(returned.len() * replicas..)
            .take(output.types().len() * replicas);
        returned.extend(connect(ed, &output, &results.collect::<Vec<_>>(), Point::End(body)));
    }
    device::Return.at(cluster.loc()).operands(returned).create(ed.at_end(body));
    Ok(())
}

/// The `TPUReplicatedInput`s that feed the cluster, packed ones last, and the
/// `TPUPartitionedInputV2`s through which some of them do.
fn inputs(cluster: Op, replicas: usize, cores: i64) -> Result<(Vec<Op>, Vec<Op>)> {
    let replicated = |value: Value| value.def_of(tf::TPUReplicatedInput);
    let (mut inputs, mut joins) = (Vec::new(), Vec::new());
    for value in cluster.region(0).captures() {
        inputs.extend(replicated(value));
        let Some(join) = value.def_of(tf::TPUPartitionedInputV2) else { continue };
        let found = join.operand_count();
        ensure!(join, found as i64 == cores, "requires {cores} operands but found {found}");
        if join.operands().any(|operand| replicated(operand).is_some()) {
            inputs.extend(join.operands().filter_map(replicated));
            joins.push(join);
        }
    }
    let mut seen = HashSet::default();
    inputs.retain(|&input| seen.insert(input));
    for &input in &inputs {
        let count = if is_packed(input) { 1 } else { replicas };
        ensure!(input, input.operand_count() == count, "requires {count} operands");
    }
    inputs.sort_by_key(|&input| is_packed(input));
    Ok((inputs, joins))
}

fn is_packed(input: Op) -> bool {
    input.flag(sym!("is_packed"))
}

/// The split that is all that `identity` feeds.
pub fn partitioned_output_behind(identity: Op) -> Option<Op> {
    let user = identity.is(tf::Identity).then(|| identity.result(0).only_use())??.user();
    user.is(tf::TPUPartitionedOutputV2).then_some(user)
}

fn output(ed: &mut Editor, value: Value, replicas: usize) -> Result<Output> {
    let mut splits = Vec::new();
    let markers: Vec<Op> = value.users().filter(|user| user.is(tf::TPUReplicatedOutput)).collect();
    for &marker in &markers {
        ensure!(marker, marker.result_count() == replicas, "requires {replicas} results");
        for identity in marker.users().collect::<Vec<Op>>() {
            if partitioned_output_behind(identity).is_some() {
                ed.replace_op(identity, [identity.operand(0)]);
            }
        }
        splits.extend(marker.users().filter(|user| user.is(tf::TPUPartitionedOutputV2)));
    }
    if let Some(&first) = splits.first() {
        let found = splits.len();
        ensure!(
            first,
            found == replicas,
            "expected zero or {replicas} 'TPUPartitionedOutput' op(s), instead got {found}"
        );
        let is_only_split = value.has_one_use() && markers[0].results().all(Value::has_one_use);
        ensure!(first, is_only_split, "must be the only user of its replica's output");
        let is_alike =
            splits.iter().all(|split| split.results().types().eq(first.results().types()));
        ensure!(first, is_alike, "must split the output of every replica alike");
    }
    Ok(Output { value, splits })
}

fn create(ed: &mut Editor, cluster: Op, inputs: &[Op], outputs: &[Output], replicas: usize) -> Op {
    let packed = inputs.iter().filter(|&&input| is_packed(input)).count();
    let sizes = [((inputs.len() - packed) * replicas) as i64, packed as i64];
    let mirrored: Vec<i64> = (0..inputs.len() as i64)
        .filter(|&index| inputs[index as usize].flag(sym!("is_mirrored_variable")))
        .collect();
    let mirrored = (!mirrored.is_empty()).then(|| Attr::array(mirrored));
    let types = outputs.iter().flat_map(Output::types);
    (device::Replicate.at(cluster.loc()).empty_regions(1))
        .operands(inputs.iter().flat_map(|input| input.operands()))
        .results(types.flat_map(|ty| std::iter::repeat_n(ty, replicas)))
        .attr(sym!("n"), Attr::int(replicas as i64, Type::int(32)))
        .attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::int(32), &sizes))
        .optional_attr(sym!("_mirrored_variable_indices"), mirrored)
        .create(ed.before(cluster))
}

/// Redirects the users of `output` to `results`, which has each part for every replica in turn.
/// Gives what the replicate must return for it.
fn connect(ed: &mut Editor, output: &Output, results: &[Value], end: Point) -> Vec<Value> {
    let Some(&kept) = output.splits.first() else {
        for operand in output.value.uses().collect::<Vec<_>>() {
            match operand.user() {
                marker if marker.is(tf::TPUReplicatedOutput) => {
                    ed.replace_op(marker, results.to_vec())
                }
                _ => ed.set_use(operand, results[0]),
            }
        }
        return vec![output.value];
    };
    let marker = kept.operand(0).def();
    for (replica, &split) in output.splits.iter().enumerate() {
        let parts = results.iter().skip(replica).step_by(output.splits.len());
        split.results().zip(parts).for_each(|(old, &new)| ed.replace_all_uses(old, new));
        if split != kept {
            ed.erase(split);
        }
    }
    ed.set_operand(kept, 0, output.value);
    ed.move_op(kept, end);
    marker.into_iter().for_each(|marker| ed.erase(marker));
    kept.results().to_vec()
}
