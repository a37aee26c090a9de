//! Makes a function of each stage of a step, and joins stages into functions again.
//!
//! Each function is a TPU computation by itself, so a value that passes from one to another leaves
//! by a `tf.TPUReplicatedOutput` and enters by a `tf.TPUReplicatedInput`.

use tfmill_dialect_standard::func;
use tfmill_dialect_tensorflow::tf::calls::configured;
use tfmill_ir::Visibility;

use super::step::{STAGES, Stage, Step, stage_attr};
use crate::prelude::*;

/// Ops of the step's body, with the values that go in and out of them.
pub struct Part {
    pub ops: Vec<Op>,
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
}

impl Part {
    /// Copies the ops to the insertion point, and gives the outputs.
    pub fn copy(&self, ed: &mut Editor, inputs: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let mut mapping = Mapping::new();
        mapping.insert_all(self.inputs.iter().copied(), inputs);
        for &op in &self.ops {
            ed.clone_op(op, &mut mapping);
        }
        self.outputs.iter().map(|&value| mapping.lookup(value)).collect()
    }
}

pub fn types_of(values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty()).collect()
}

/// The ops of each stage, once the values between the stages are replicated.
pub fn divide(ed: &mut Editor, step: &Step) -> Result<[Part; 4]> {
    let (block, mut stages) = (step.body.body(), step.stages()?);
    let replicas = step.metadata.int_attr(sym!("num_replicas")).unwrap_or(1) as usize;
    for op in block.body_ops().collect::<Vec<_>>() {
        ed.remove_attr(op, stage_attr());
        let is_input = op.is(tf::TPUReplicatedInput);
        let Some(&own) =
            stages.get(&op).filter(|_| is_input || op.has_attr(attrs::replication_info()))
        else {
            continue;
        };
        for value in op.results() {
            let mut copies = None;
            for later in STAGES.into_iter().filter(|&stage| stage > own) {
                let is_there = |user: Op| {
                    block.ancestor_of(user).is_some_and(|user| stages.get(&user) == Some(&later))
                };
                let uses: Vec<Use> =
                    value.uses().filter(|operand| is_there(operand.user())).collect();
                if uses.is_empty() {
                    continue;
                }
                let input = if is_input {
                    ed.after(op).clone_op(op, &mut Mapping::new())
                } else {
                    let output = *copies.get_or_insert_with(|| {
                        tf::TPUReplicatedOutput
                            .at(op.loc())
                            .operand(value)
                            .attr(attrs::device(), "")
                            .results(vec![value.ty(); replicas])
                            .create(ed.after(op))
                    });
                    stages.insert(output, own);
                    tf::TPUReplicatedInput
                        .at(op.loc())
                        .operands(output.results())
                        .result(value.ty())
                        .attr(attrs::device(), "")
                        .attr(sym!("index"), -1_i64)
                        .attr(sym!("is_mirrored_variable"), false)
                        .attr(sym!("is_packed"), false)
                        .create(ed.after(output))
                };
                stages.insert(input, later);
                uses.into_iter().for_each(|operand| ed.set_use(operand, input.result(0)));
            }
        }
    }
    Ok(STAGES.map(|stage: Stage| {
        let is_inside =
            |op: Op| block.ancestor_of(op).is_some_and(|op| stages.get(&op) == Some(&stage));
        let ops: Vec<Op> = block.ops().filter(|&op| is_inside(op)).collect();
        let is_input =
            |value: &Value| value.block() == Some(block) && !value.def().is_some_and(is_inside);
        let inputs = distinct(ops.iter().copied().flat_map(used_values).filter(is_input));
        let outputs = ops
            .iter()
            .flat_map(|op| op.results())
            .filter(|value| !value.users().all(is_inside))
            .collect();
        Part { ops, inputs, outputs }
    }))
}

/// A private function at the end of the module. `fill` makes its ops, and gives its results.
pub fn define(
    ed: &mut Editor,
    step: &Step,
    name: &str,
    inputs: &[Type],
    fill: impl FnOnce(&mut Editor, Vec<Value>) -> Vec<Value>,
) -> Function {
    let module = step.body.parent().expect("a function is in a module");
    let point = ed.point();
    let function = Function::create(
        ed.at_end(module.body()),
        step.body.loc(),
        module.unused_symbol_name(name),
        inputs,
        &[],
    );
    ed.set_visibility(*function, Visibility::Private);
    let results = fill(ed.at_end(function.body()), function.arguments().to_vec());
    func::Return.at(step.body.loc()).operands(results).create(ed.at_end(function.body()));
    function.sync_signature(ed);
    ed.at(point);
    function
}

/// Makes the TPU ops of `function`, if it has any, a computation called `name`.
pub fn make_computation(
    ed: &mut Editor,
    step: &Step,
    function: Function,
    name: impl Fn(&str) -> String,
) {
    let members: Vec<Op> =
        function.walk().filter(|op| op.has_attr(attrs::replication_info())).collect();
    if members.is_empty() {
        return;
    }
    // Between two stages of one computation, a value need not be replicated.
    for input in ops_of_kind(*function, tf::TPUReplicatedInput) {
        let output =
            input.operands().next().and_then(|value| value.def_of(tf::TPUReplicatedOutput));
        if let Some(output) = output.filter(|output| output.results().eq(input.operands())) {
            ed.replace_op(input, [output.operand(0)]);
        }
    }
    let name =
        Attr::from(name(step.metadata.str_attr(attrs::replication_info()).unwrap_or_default()));
    let [metadata, status] = ed.with_point(Point::start(function.body()), |ed| {
        [step.metadata, step.status].map(|op| ed.clone_op(op, &mut Mapping::new()))
    });
    ed.set_attr(status, sym!("_tpu_compilation_status"), name);
    members
        .into_iter()
        .chain([metadata])
        .for_each(|op| ed.set_attr(op, attrs::replication_info(), name));
}

pub fn call(
    ed: &mut Editor,
    function: Function,
    operands: impl IntoIterator<Item = Value>,
) -> Vec<Value> {
    let call = tf::StatefulPartitionedCall
        .at(function.loc())
        .operands(operands)
        .attr(sym!("f"), function.symbol())
        .results(function.outputs().iter().copied());
    configured(call).create(ed).results().to_vec()
}
