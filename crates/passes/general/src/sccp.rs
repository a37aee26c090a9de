//! Propagates constants through folds, branches and the calls of private functions.
//!
//! ```mlir
//! func.func private @twice(%x) { %0 = arith.addi %x, %x; return %0 }
//! %r = call @twice(%c2)
//! ```
//! If that is the only call, `@twice` returns a constant 4, and so do the uses of `%r`. Unlike
//! `canonicalize`, it applies no patterns, and removes only the ops that it has folded.

use tfmill_dialect_standard::Function;
use tfmill_ir::{
    Attr, Block, Dialect, Editor, FoldResult, Folded, HashMap, HashSet, Name, Op, Result, Traits,
    Value,
};
use tfmill_rewrite::{ConstantPool, Pass, PassContext, fold, successor_operands};

pub const PASS: Pass = Pass::on_any_op("sccp", "Propagates constants, across calls too.", run);

type Constant = (Attr, &'static Dialect);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    let users =
        if root.has(Traits::SYMBOL_TABLE) { root.symbol_users() } else { HashMap::default() };
    let mut solver = Solver {
        ed: cx,
        root,
        users,
        pool: ConstantPool::default(),
        known: HashMap::default(),
        pending: Vec::new(),
    };
    solver.solve();
    solver.rewrite();
    Ok(())
}

struct Solver<'a> {
    ed: &'a mut Editor,
    root: Op,
    users: HashMap<Name, Vec<Op>>,
    pool: ConstantPool,
    known: HashMap<Value, Constant>,
    pending: Vec<Op>,
}

impl Solver<'_> {
    fn solve(&mut self) {
        self.pending = self.root.walk().skip(1).collect();
        self.pending.reverse();
        while let Some(op) = self.pending.pop() {
            for block in op.successors() {
                self.merge_branches(block);
            }
            if op.has(Traits::RETURN_LIKE) {
                op.parent()
                    .and_then(Function::new)
                    .into_iter()
                    .for_each(|function| self.merge_returns(function));
            } else if let Some(callee) =
                op.callee().and_then(Function::new).filter(|_| op != self.root)
            {
                self.merge_calls(callee);
            } else if op.region_count() == 0
                && op.results().any(|result| !self.known.contains_key(&result))
            {
                self.evaluate(op);
            }
        }
    }

    fn learn(&mut self, value: Value, constant: Constant) {
        if constant.0.ty().is_none_or(|ty| ty.element() == value.ty().element())
            && self.known.insert(value, constant).is_none()
        {
            self.pending.extend(value.users());
        }
    }

    /// Learns `value` if all that can flow into it, besides itself, is one constant.
    fn merge(&mut self, value: Value, sources: impl Iterator<Item = Option<Value>>) {
        let mut constants = sources
            .filter(|&source| source != Some(value))
            .map(|source| self.known.get(&source?).copied());
        if let Some(Some(first)) = constants.next()
            && constants.all(|other| other.is_some_and(|other| other.0 == first.0))
        {
            self.learn(value, first);
        }
    }

    /// Folds the op as if its known operands were constant ops, and then undoes that.
    fn evaluate(&mut self, op: Op) {
        let Some(dialect) = op.info().dialect else { return };
        if let Some(value) = op.results().next().and_then(Value::constant) {
            return self.learn(op.result(0), (value, dialect));
        }
        let checkpoint = self.ed.checkpoint();
        let mut originals = HashMap::default();
        for operand in op.operand_uses().filter(|operand| operand.value().constant().is_none()) {
            let (value, ed) = (operand.value(), self.ed.before(op));
            let made = self.known.get(&value).and_then(|&(attr, owner)| {
                (owner.materialize_constant)(ed, attr, value.ty(), op.loc())
            });
            if let Some(made) = made {
                originals.insert(made.result(0), value);
                ed.set_use(operand, made.result(0));
            }
        }
        let folded = fold(self.ed, op);
        self.ed.roll_back(checkpoint);
        let Some(Folded::Results(results)) = folded else { return };
        for (result, folded) in op.results().zip(results) {
            match folded {
                FoldResult::Constant(attr) => self.learn(result, (attr, dialect)),
                FoldResult::Value(value) => {
                    self.merge(result, [originals.get(&value).copied().or(Some(value))].into_iter())
                }
            }
        }
    }

    fn merge_branches(&mut self, block: Block) {
        let branches =
            block.region().into_iter().flat_map(|region| region.blocks()).filter_map(Block::last);
        let edges = branches.flat_map(|branch| {
            branch
                .successors()
                .enumerate()
                .filter(|edge| edge.1 == block)
                .map(move |edge| (branch, edge.0))
        });
        let edges: Vec<(Op, usize)> = edges.collect();
        for argument in block.arguments() {
            let passed = |&(branch, index): &(Op, usize)| {
                branch.operands().slice(successor_operands(branch, index)?).get(argument.index())
            };
            self.merge(argument, edges.iter().map(passed));
        }
    }

    /// The calls of a function in this module, and whether nothing else can reach it.
    fn calls_of(&self, function: Function) -> (Vec<Op>, bool) {
        let users =
            self.users.get(&function.name()).filter(|_| function.parent() == Some(self.root));
        let users = users.map_or(&[][..], Vec::as_slice);
        let calls: Vec<Op> =
            users.iter().copied().filter(|user| user.callee() == Some(function.op())).collect();
        let is_complete = !function.is_public() && calls.len() == users.len();
        (calls, is_complete)
    }

    fn merge_calls(&mut self, callee: Function) {
        if let (calls, true) = self.calls_of(callee) {
            for argument in callee.arguments() {
                self.merge(
                    argument,
                    calls.iter().map(|call| call.operands().get(argument.index())),
                );
            }
        }
    }

    fn merge_returns(&mut self, function: Function) {
        for result in self.calls_of(function).0.into_iter().flat_map(Op::results) {
            self.merge(result, function.returns().map(|end| end.operands().get(result.index())));
        }
    }

    /// Later regions go first, and each new constant lands in front of the earlier ones.
    fn rewrite(&mut self) {
        let mut made = HashSet::default();
        let mut blocks: Vec<Block> =
            self.root.regions().rev().flat_map(|region| region.blocks()).collect();
        while let Some(block) = blocks.pop() {
            for op in block.ops().filter(|op| !made.contains(op)).collect::<Vec<_>>() {
                let replaced =
                    op.results().filter(|&result| self.replace(result, block, &mut made)).count();
                if replaced > 0 && replaced == op.result_count() && op.is_removable() {
                    self.ed.erase(op);
                } else {
                    blocks.extend(
                        op.regions().flat_map(|region| {
                            region.blocks().collect::<Vec<_>>().into_iter().rev()
                        }),
                    );
                }
            }
            block.arguments().for_each(|argument| _ = self.replace(argument, block, &mut made));
        }
    }

    fn replace(&mut self, value: Value, block: Block, made: &mut HashSet<Op>) -> bool {
        let Some(&(attr, dialect)) = self.known.get(&value) else { return false };
        let Some(constant) = self.pool.get(self.ed, block, dialect, attr, value.ty()) else {
            return false;
        };
        made.extend(constant.def());
        self.ed.replace_all_uses(value, constant);
        true
    }
}
