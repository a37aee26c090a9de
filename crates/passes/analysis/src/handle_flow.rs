//! Where resource handles go: into callees and loop bodies, and back out as results.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, HashMap, HashSet, Name, Op, SmallVec, Type, Use, Value, sym};

/// For each operand that only passes a handle on, the arguments and results that receive it.
pub struct HandleFlow {
    targets: HashMap<Use, SmallVec<[Value; 3]>>,
}

/// The functions that an op passes its operands to, and how many operands it keeps for itself.
pub fn callees(op: Op) -> Option<(SmallVec<[Function; 2]>, usize)> {
    let named = |names: &[Name]| {
        names.iter().map(|&name| Function::named_by(op, name)).collect::<Option<_>>()
    };
    Some(match op.kind() {
        tf::If => (named(&[sym!("then_branch"), sym!("else_branch")])?, 1),
        tf::While => (named(&[sym!("cond"), sym!("body")])?, 0),
        tf::Case => {
            let branches = op.attr(sym!("branches"))?.as_array()?.iter();
            (branches.map(|&name| Function::new(op.resolve(name)?)).collect::<Option<_>>()?, 1)
        }
        tf::BatchFunction => (named(&[sym!("f")])?, 0),
        _ => (named(&[op.info().callee_attr?])?, 0),
    })
}

impl HandleFlow {
    pub fn new(module: Op) -> Self {
        let mut flow = Self { targets: HashMap::default() };
        let is_handle = |operand: &Use| types::is_resource(operand.value().ty());
        for op in module.walk() {
            let (functions, own_operands) = callees(op).unwrap_or_default();
            for operand in op.operand_uses().filter(is_handle) {
                let index = operand.index();
                let position = index.checked_sub(own_operands);
                flow.add(
                    operand,
                    functions.iter().filter_map(|function| function.arguments().get(position?)),
                );
                flow.add(operand, local_targets(op, index));
            }
            for function in functions.iter().skip(usize::from(op.is(tf::While))) {
                for operand in function.returns().flat_map(Op::operand_uses).filter(is_handle) {
                    let next_round = functions
                        .iter()
                        .filter(|_| op.is(tf::While))
                        .map(|function| function.arguments());
                    flow.add(
                        operand,
                        next_round
                            .chain([op.results()])
                            .filter_map(|values| values.get(operand.index())),
                    );
                }
            }
        }
        flow
    }

    fn add(&mut self, operand: Use, targets: impl IntoIterator<Item = Value>) {
        targets
            .into_iter()
            .for_each(|target| self.targets.entry(operand).or_default().push(target));
    }

    /// `handle`, and every value that it may become, in the order reached.
    pub fn aliases(&self, handle: Value) -> Vec<Value> {
        let (mut found, mut seen) = (vec![handle], HashSet::from_iter([handle]));
        let mut next = 0;
        while let Some(&value) = found.get(next) {
            let targets = value.uses().filter_map(|operand| self.targets.get(&operand)).flatten();
            found.extend(targets.copied().filter(|&target| seen.insert(target)));
            next += 1;
        }
        found
    }

    /// `handles`, and every value that may become one of them.
    pub fn sources(&self, handles: impl IntoIterator<Item = Value>) -> HashSet<Value> {
        let mut givers: HashMap<Value, Vec<Value>> = HashMap::default();
        for (source, targets) in &self.targets {
            targets.iter().for_each(|&to| givers.entry(to).or_default().push(source.value()));
        }
        let (mut pending, mut found) = (Vec::from_iter(handles), HashSet::default());
        while let Some(handle) = pending.pop() {
            found.insert(handle);
            pending.extend(givers.remove(&handle).unwrap_or_default());
        }
        found
    }

    /// Whether an operand is a handle with which its op does something other than pass it on.
    pub fn is_final(&self, operand: Use) -> bool {
        types::is_resource(operand.value().ty()) && !self.targets.contains_key(&operand)
    }

    /// The uses of a value that do something with it other than pass it on.
    pub fn final_uses(&self, value: Value) -> impl Iterator<Item = Use> {
        value.uses().filter(|operand| !self.targets.contains_key(operand))
    }

    /// The values of `constants` that may also receive a handle that is not the same constant.
    pub fn ambiguous(&self, constants: &HashMap<Value, Attr>) -> HashSet<Value> {
        let edges = self.targets.iter().flat_map(|(source, targets)| {
            targets.iter().map(move |&target| (source.value(), target))
        });
        let differs = |(source, target): &(Value, Value)| {
            constants.get(target).is_some_and(|held| constants.get(source) != Some(held))
        };
        edges.filter(differs).map(|(_, target)| target).collect()
    }
}

/// Where operand `index` goes without leaving the function.
fn local_targets(op: Op, index: usize) -> SmallVec<[Value; 3]> {
    let through_loop = |while_op: Op| {
        while_op
            .regions()
            .map(|region| region.arguments())
            .chain([while_op.results()])
            .filter_map(move |values| values.get(index))
            .collect()
    };
    match (op.kind(), op.parent()) {
        (tf::Identity | tf::IdentityN | tf::While, _) => {
            op.results().get(index).into_iter().collect()
        }
        (tf::WhileRegion, _) => through_loop(op),
        (tf::Yield, Some(parent)) if parent.is(tf::WhileRegion) => {
            if op.parent_region() == Some(parent.region(1)) {
                through_loop(parent)
            } else {
                SmallVec::new()
            }
        }
        (tf::Yield, Some(parent)) => parent.results().get(index).into_iter().collect(),
        _ => SmallVec::new(),
    }
}

/// Removes `handles`, which are now only passed to each other, from every operand list, result
/// list and signature in `module`.
pub fn remove_handles(ed: &mut Editor, module: Op, handles: &HashSet<Value>) {
    let is_kept = |value: Value| !handles.contains(&value);
    for op in module.walk_post_order().collect::<Vec<_>>() {
        if let Some(function) = Function::new(op) {
            remove_arguments(ed, function, handles);
            continue;
        }
        if !op.operands().all(is_kept) {
            match op.parent().and_then(Function::new).filter(|_| op.is(func::Return)) {
                Some(function) => function.retain_results(ed, |index| is_kept(op.operand(index))),
                None => remove_operands(ed, op, handles),
            }
        }
        op.regions()
            .flat_map(|region| region.blocks())
            .for_each(|block| ed.retain_arguments(block, is_kept));
        if !op.results().all(is_kept) {
            let kept: Vec<Value> = op.results().filter(|&result| is_kept(result)).collect();
            if !kept.is_empty()
                || !matches!(op.kind(), tf::Identity | tf::IdentityN | tf::VarHandleOp)
            {
                let fewer = ed.rebuild(
                    op,
                    &op.operands().to_vec(),
                    &kept.iter().map(|value| value.ty()).collect::<Vec<_>>(),
                );
                kept.into_iter()
                    .zip(fewer.results())
                    .for_each(|(old, new)| ed.replace_all_uses(old, new));
            }
            ed.erase(op);
        }
    }
}

fn remove_operands(ed: &mut Editor, op: Op, handles: &HashSet<Value>) {
    if op.has_attr(sym!("operandSegmentSizes")) {
        let size =
            |port| op.operand_group(port).filter(|value| !handles.contains(value)).count() as i64;
        let sizes: Vec<i64> = (0..op.info().operands.len()).map(size).collect();
        ed.set_attr(op, sym!("operandSegmentSizes"), Attr::dense_array(Type::i32(), &sizes));
    }
    ed.retain_operands(op, |_, value| !handles.contains(&value));
}

fn remove_arguments(ed: &mut Editor, function: Function, handles: &HashSet<Value>) {
    let keep: Vec<bool> =
        function.arguments().map(|argument| !handles.contains(&argument)).collect();
    if keep.contains(&false) {
        if let Some(shapes) = function.attr(sym!("tf._input_shapes")).and_then(Attr::as_array) {
            let kept = shapes.iter().zip(&keep).filter(|(_, keep)| **keep).map(|(&shape, _)| shape);
            ed.set_attr(function.op(), sym!("tf._input_shapes"), Attr::array(kept));
        }
        function.retain_arguments(ed, |index| keep[index]);
    }
}
