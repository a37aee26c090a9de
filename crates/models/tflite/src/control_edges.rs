//! Control edges, which tell delegates that one operator must run before another.
//!
//! In the IR they are `tfl.control_node`s. A file lists them in its metadata, as pairs of operator
//! indices for each subgraph.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Editor, HashMap, Op, Point, Value};

use crate::export::tensor::is_constant;

pub const METADATA_KEY: &str = "model_control_dependencies";
const FORMAT_VERSION: u64 = 1;

/// The earlier operator, and the later.
type Edge = (usize, usize);

fn operators(function: Function) -> Vec<Op> {
    let ops = function.entry().into_iter().flat_map(|body| body.body_ops());
    ops.filter(|&op| !is_constant(op)).collect()
}

/// Takes ops out of their control nodes. Gives the metadata, if there is any edge.
pub fn take(ed: &mut Editor, functions: &[Function]) -> Option<Vec<u8>> {
    let all: Vec<Vec<Edge>> = functions.iter().map(|&function| unwrap(ed, function)).collect();
    all.iter().any(|edges| !edges.is_empty()).then_some(())?;
    let mut numbers = vec![FORMAT_VERSION, all.len() as u64];
    for edges in all {
        numbers.push(edges.len() as u64);
        // Indices are signed, so they are stored doubled.
        numbers.extend(edges.into_iter().flat_map(|(from, to)| [2 * from as u64, 2 * to as u64]));
    }
    Some(numbers.into_iter().flat_map(varint).collect())
}

fn unwrap(ed: &mut Editor, function: Function) -> Vec<Edge> {
    let mut nodes = operators(function).into_iter().zip(0..).collect::<Vec<(Op, usize)>>();
    nodes.retain(|(op, _)| op.is(tfl::ControlNode));
    let indices: HashMap<Op, usize> = nodes.iter().copied().collect();
    let mut edges = Vec::new();
    for &(node, to) in &nodes {
        let sources = node.operands().filter_map(|control| indices.get(&control.def()?));
        edges.extend(sources.map(|&from| (from, to)));
    }
    for (node, _) in nodes.into_iter().rev() {
        let Some(end) = node.body().last() else { continue };
        node.results().zip(end.operands()).for_each(|(old, new)| ed.replace_all_uses(old, new));
        node.body().body_ops().for_each(|op| ed.move_before(op, node));
        ed.erase(node);
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Wraps the ops that the metadata names. `None` if it does not fit the functions.
pub fn restore(ed: &mut Editor, functions: &[Function], metadata: &[u8]) -> Option<()> {
    let mut numbers = metadata.split_inclusive(|byte| byte & 0x80 == 0).map(|bytes| {
        bytes.iter().rev().fold(0usize, |number, &byte| number << 7 | usize::from(byte & 0x7F))
    });
    (numbers.next()? as u64 == FORMAT_VERSION && numbers.next()? == functions.len())
        .then_some(())?;
    for &function in functions {
        let ops = operators(function);
        let mut sources: Vec<Option<Vec<usize>>> = vec![None; ops.len()];
        for _ in 0..numbers.next()? {
            let (from, to) = (numbers.next()? / 2, numbers.next()? / 2);
            sources.get_mut(to).filter(|_| from < to)?.get_or_insert_default().push(from);
            sources[from].get_or_insert_default();
        }
        let mut controls: HashMap<usize, Value> = HashMap::default();
        for (index, sources) in sources.into_iter().enumerate() {
            let Some(sources) = sources else { continue };
            let waits = sources.iter().map(|from| controls[from]).collect();
            controls.insert(index, wrap(ed, ops[index], waits));
        }
    }
    Some(())
}

fn wrap(ed: &mut Editor, op: Op, waits: Vec<Value>) -> Value {
    let node = tfl::ControlNode.at(op.loc()).operands(waits).empty_regions(1);
    let node = node.results(op.results().types()).result(attrs::control()).create(ed.before(op));
    op.results().zip(node.results()).for_each(|(old, new)| ed.replace_all_uses(old, new));
    let body = ed.add_block(node.region(0), []);
    ed.move_op(op, Point::End(body));
    tfl::Yield.at(op.loc()).operands(op.results()).create(ed.at_end(body));
    node.result(op.result_count())
}

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}
