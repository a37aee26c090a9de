//! Decides for each op whether XLA can compile it, and for each function whether it can compile
//! all of it.

use std::borrow::Cow;

use tfmill_analysis::callees_first;
use tfmill_analysis::handle_flow::callees;
use tfmill_analysis::referenced;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::{compile_device_type, is_tf, parsed_device};
use tfmill_dialect_tensorflow::tf::registry::is_stateful;
use tfmill_dialect_tensorflow::{executor, tf, types};
use tfmill_ir::{Block, HashMap, HashSet, Op, SmallVec, Value, sym};

use super::kernels::Kernels;
use super::nodes::{blocks, outputs, payload};

/// What compiling an op or a function involves.
#[derive(Clone, Default)]
pub struct Facts {
    /// The number of ops that compute something.
    pub work: usize,
    pub writes: bool,
    /// The operands or arguments whose values XLA needs while compiling.
    constants: SmallVec<[usize; 3]>,
}

/// The facts, or why compiling is ruled out.
pub type Verdict = Result<Facts, Cow<'static, str>>;

#[derive(Default)]
pub struct Judge {
    kernels: Kernels,
    functions: HashMap<Function, Verdict>,
}

impl Judge {
    pub fn new(module: Op) -> Self {
        let called: HashSet<Function> =
            module.walk().filter_map(callees).flat_map(|(functions, _)| functions).collect();
        let mut judge = Self::default();
        for function in callees_first(module).into_iter().filter(|f| called.contains(f)) {
            let verdict = judge.function(function);
            judge.functions.insert(function, verdict);
        }
        judge
    }

    /// The verdict on each node of `block`, in order.
    pub fn block(&mut self, block: Block) -> Vec<Verdict> {
        self.nodes(block, &mut HashSet::default())
    }

    /// Adds to `needed` the values that must be known while compiling.
    fn nodes(&mut self, block: Block, needed: &mut HashSet<Value>) -> Vec<Verdict> {
        let nodes: Vec<Op> = block.body_ops().collect();
        let mut verdicts: Vec<_> =
            nodes.iter().rev().map(|&node| self.node(node, needed)).collect();
        verdicts.reverse();
        verdicts
    }

    fn node(&mut self, node: Op, needed: &mut HashSet<Value>) -> Verdict {
        let op = payload(node);
        if outputs(node).any(|value| types::is_resource(value.ty()) && !value.is_unused()) {
            return Err("a cluster cannot return a resource handle".into());
        }
        let facts = self.op(op)?;
        let reads_only_shapes = matches!(op.kind(), tf::Shape | tf::ShapeN | tf::Size | tf::Rank);
        if !reads_only_shapes && outputs(node).any(|value| needed.contains(&value)) {
            if handles(op).next().is_some() || callees(op).is_some() {
                return Err("its result is needed while compiling".into());
            }
            needed.extend(op.operands());
        }
        needed.extend(facts.constants.iter().filter_map(|&index| op.operands().get(index)));
        Ok(facts)
    }

    fn op(&mut self, op: Op) -> Verdict {
        if let Some(reason) = ruled_out(op) {
            return Err(reason.into());
        }
        if let Some((functions, own_operands)) = callees(op).filter(|_| !op.is(tf::BatchFunction)) {
            return self.call(op, &functions, own_operands);
        }
        let constants = self.kernels.find(op)?;
        let has_handles = handles(op).next().is_some();
        if !has_handles && is_stateful(op.kind()) == Some(true) {
            return Err("it has state of its own".into());
        }
        if !op.is(tf::Const) && !referenced(op).is_empty() {
            return Err("it takes a function".into());
        }
        let is_trivial = matches!(op.kind(), tf::Const | tf::Identity | tf::IdentityN | tf::NoOp);
        let only_reads = matches!(
            op.kind(),
            tf::ReadVariableOp | tf::ResourceGather | tf::VariableShape | tf::VarIsInitializedOp
        );
        Ok(Facts { work: usize::from(!is_trivial), writes: has_handles && !only_reads, constants })
    }

    fn call(&self, op: Op, functions: &[Function], own_operands: usize) -> Verdict {
        let mut all = Facts::default();
        for function in functions {
            // Only a function that is being judged has no verdict yet.
            let verdict = self.functions.get(function).ok_or("it is recursive")?;
            let facts = verdict.as_ref().map_err(Clone::clone)?;
            all.work = all.work.saturating_add(facts.work);
            all.writes |= facts.writes;
            all.constants.extend(facts.constants.iter().map(|index| index + own_operands));
        }
        let is_fixed = |ty: tfmill_ir::Type| ty.static_shape().is_some() || types::is_resource(ty);
        if matches!(op.kind(), tf::If | tf::Case | tf::While) && !op.results().types().all(is_fixed)
        {
            return Err("the shapes of its results may vary".into());
        }
        if op.is(tf::While) && !all.constants.is_empty() {
            return Err("a value that it carries is needed while compiling".into());
        }
        let mut seen = HashSet::default();
        if all.writes && !handles(op).all(|handle| seen.insert(handle)) {
            return Err("it is given one variable twice".into());
        }
        Ok(all)
    }

    fn function(&mut self, function: Function) -> Verdict {
        let name = function.name();
        if function.region(0).only_block().is_none() {
            return Err(format!("@{name} is not one block").into());
        }
        if function.bool_attr(sym!("tf._XlaCompile")) == Some(false) {
            return Err(format!("@{name} has `_XlaCompile = false`").into());
        }
        let (mut all, mut needed) = (Facts::default(), HashSet::default());
        for block in blocks(*function) {
            for (node, verdict) in block.body_ops().zip(self.nodes(block, &mut needed)) {
                let op = payload(node);
                let facts = match verdict {
                    _ if op.is(executor::Graph) => continue,
                    Ok(facts) => facts,
                    // The innermost cause is the useful one, and keeps the message short.
                    Err(reason) if reason.contains('@') => return Err(reason),
                    Err(reason) => {
                        return Err(format!("@{name} has '{}': {reason}", op.name()).into());
                    }
                };
                all.work = all.work.saturating_add(facts.work);
                all.writes |= facts.writes;
            }
        }
        all.constants.extend(function.arguments().filter(|a| needed.contains(a)).map(Value::index));
        Ok(all)
    }
}

pub fn handles(op: Op) -> impl Iterator<Item = Value> {
    op.operands().filter(|value| types::is_resource(value.ty()))
}

/// Whether the op is compiled already, by its own request.
pub fn is_compiled_anyway(op: Op) -> bool {
    op.flag(sym!("_XlaMustCompile"))
        || op.has_attr(compile_device_type())
        || op.has_attr(sym!("_tpu_replicate"))
        || op.callee().is_some_and(|callee| callee.flag(sym!("tf._XlaMustCompile")))
}

fn ruled_out(op: Op) -> Option<&'static str> {
    let mut types = op.operands().chain(op.results()).map(|value| value.ty());
    let kind = parsed_device(op).ok().and_then(|device| device.kind);
    Some(match op.kind() {
        executor::Island => "its island has other ops",
        _ if !is_tf(op) || op.region_count() > 0 => "XLA has no kernel for it",
        _ if op.bool_attr(sym!("_XlaCompile")) == Some(false) => "it has `_XlaCompile = false`",
        _ if is_compiled_anyway(op) => "it is compiled by itself",
        _ if !matches!(kind, None | Some("CPU" | "GPU")) => "its device is not a CPU or a GPU",
        _ if types.any(|ty| types::is_string(ty) || types::is_variant(ty) || types::is_ref(ty)) => {
            "strings, variants and references cannot enter or leave XLA"
        }
        _ => return None,
    })
}
