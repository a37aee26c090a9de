//! The `tf_executor` dialect: a TensorFlow graph as it runs, with control edges and TF1 control flow.
//!
//! A `graph` holds `island`s of ordinary ops. Every node has a last result of type `control`, and
//! may take any number of those after its data operands.

mod canonical;
pub(crate) mod syntax;
mod verify;

pub(crate) use syntax::SYNTAX;
use tfmill_ir::schema::{Inlining, TypeConstraint};
use tfmill_ir::{Dialect, Editor, Loc, Op, Parametric, Point, Type, Value, Values};

macro_rules! node {
    ($row:literal) => {
        concat!($row, " named_results control_last parent(tf_executor.graph)")
    };
}

tfmill_ir::ops! { slot 9;
    Graph "graph" "-> (results*: any) {body: single} single_block ends_with(tf_executor.fetch)";
    Fetch "fetch" "(fetches*: any) terminator control_last parent(tf_executor.graph)";
    Island "island" "(controlInputs*: control) -> (outputs*: any, control: control) {body: single}
        named_results parent(tf_executor.graph) single_block ends_with(tf_executor.yield) keeps_constants";
    Yield "yield" "(fetches*: any) terminator parent(tf_executor.island)";
    Switch "Switch" node!("(data: any, predicate: plain_i1, controlInputs*: control)
        -> (falseOutput: any, trueOutput: any, control: control)");
    SwitchN "_SwitchN" node!("(data: any, index: plain_i32, controlInputs*: control) <num_outs: i64>
        -> (outputs*: any, control: control)");
    Merge "Merge" node!("(input_and_control*: any) -> (output: tensor, value_index: plain_i32, control: control)");
    Enter "Enter" node!("(data: any, controlInputs*: control)
        <frame_name: str, is_constant?: bool = false, parallel_iterations?: i64 = 10>
        -> (output: any, control: control)");
    NextIterationSource "NextIteration.Source" node!("-> (output: any, token: token, control: control)");
    NextIterationSink "NextIteration.Sink" node!("(token: token, input: any, controlInputs*: control)");
    Exit "Exit" node!("(data: any, controlInputs*: control) -> (output: any, control: control)");
    ControlTrigger "ControlTrigger" "(controlInputs*: control) -> (control: control) parent(tf_executor.graph)";
    LoopCond "LoopCond" node!("(input: plain_i1, controlInputs*: control) -> (output: plain_i1, control: control)");
}

pub static CONTROL: Parametric = Parametric::simple("tf_executor", "control");
/// Links a `NextIteration.Source` to its sink.
pub static TOKEN: Parametric = Parametric::simple("tf_executor", "token");

pub static DIALECT: Dialect = Dialect {
    name: "tf_executor",
    slot: SLOT,
    rows: ROWS,
    type_constraint: |name| match name {
        "control" => Some(TypeConstraint::new(name, |ty| ty == control_type())),
        "token" => Some(TypeConstraint::new(name, |ty| ty == token_type())),
        _ => crate::tf::constraints::type_constraint(name),
    },
    configure: |info| {
        info.verifiers.extend(
            info.has_tag("control_last").then_some(verify::control_last as tfmill_ir::Verifier),
        )
    },
    verifiers: &[verify::VERIFIERS],
    folders: &[canonical::FOLDERS],
    canonical_rules: &[canonical::RULES],
    inlining: Some(Inlining {
        allows_region: |target, source| {
            target.parent().is_some_and(|op| op.is(Island)) && source.only_block().is_some()
        },
        // A graph stays in a function of its own.
        allows_op: |_, _| false,
        ..Inlining::ALWAYS
    }),
    ..Dialect::DEFAULT
};

pub fn control_type() -> Type {
    static TYPE: std::sync::OnceLock<Type> = std::sync::OnceLock::new();
    *TYPE.get_or_init(|| Type::dialect(&CONTROL, &[]))
}

pub fn token_type() -> Type {
    Type::dialect(&TOKEN, &[])
}

pub fn is_control(value: Value) -> bool {
    value.ty() == control_type()
}

/// The operands before the control inputs.
pub fn data_operands(node: Op) -> Values {
    node.operands().slice(..node.operands().take_while(|&value| !is_control(value)).count())
}

pub fn control_operands(node: Op) -> Values {
    node.operands().slice(data_operands(node).len()..)
}

/// The results before the control.
pub fn data_results(node: Op) -> Values {
    node.results().slice(..node.result_count().saturating_sub(1))
}

/// # Panics
/// On a fetch or a sink, which have none.
pub fn control_result(node: Op) -> Value {
    node.result(node.result_count() - 1)
}

/// The fetch of a graph, or the yield of an island.
pub fn terminator(graph_or_island: Op) -> Op {
    graph_or_island.body().last().expect("a verified graph or island is not empty")
}

/// The one op of an island that yields exactly that op's results.
pub fn wrapped_op(island: Op) -> Option<Op> {
    let op = island.regions().next().filter(|_| island.is(Island))?.entry()?.first()?;
    op.next().filter(|end| end.next().is_none() && end.operands().eq(op.results())).map(|_| op)
}

/// The sink that feeds a `NextIteration.Source`.
pub fn sink_of(source: Op) -> Option<Op> {
    source.result(1).users().next()
}

/// An island with an empty block. The caller fills it, and ends it with a `Yield`.
pub fn new_island(
    ed: &mut Editor,
    loc: Loc,
    controls: impl IntoIterator<Item = Value>,
    outputs: impl IntoIterator<Item = Type>,
) -> Op {
    let island = Island
        .at(loc)
        .operands(controls)
        .results(outputs)
        .result(control_type())
        .empty_regions(1)
        .create(ed);
    ed.add_block(island.region(0), []);
    island
}

/// Moves `op` into a new island at the insertion point. Uses of its results are left to the caller.
pub fn wrap(ed: &mut Editor, op: Op, controls: impl IntoIterator<Item = Value>) -> Op {
    let island = new_island(ed, op.loc(), controls, op.results().types());
    ed.move_op(op, Point::End(island.body()));
    ed.with_point(Point::End(island.body()), |ed| {
        Yield.at(op.loc()).operands(op.results()).create(ed)
    });
    island
}
