//! Replaces an op with an equal one that dominates it, and removes ops that are already dead.
//!
//! ```mlir
//! %0 = "tf.Tanh"(%x)
//! %1 = "tf.Tanh"(%x)
//! return %0, %1
//! ```
//! becomes `%0 = "tf.Tanh"(%x)` and `return %0, %0`.

use std::hash::{Hash, Hasher};

use tfmill_ir::{
    Access, Block, Dominance, Editor, Effect, HashMap, Op, Region, Result, SmallVec, Traits, Value,
};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_any_op("cse", "Merges ops that compute the same value.", run);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    cx.for_each_parallel(&crate::independent_parts(root), |ed, op| {
        simplify_isolated(ed, op);
        Ok(())
    })
}

fn simplify_isolated(ed: &mut Editor, op: Op) {
    let mut merger = Merger { ed, known: HashMap::default(), scope: Vec::new(), dead: Vec::new() };
    op.regions().for_each(|region| merger.region(region));
    merger.dead.into_iter().for_each(|op| ed.erase(op));
}

/// An op, and the last write in its block before it.
type Known = (Op, Option<Op>);

struct Merger<'a> {
    ed: &'a mut Editor,
    /// The ops that dominate the current one.
    known: HashMap<Computation, Known>,
    /// What each insertion displaced, to put back when its block's dominance ends.
    scope: Vec<(Computation, Option<Known>)>,
    /// Erased at the end, so that an op whose only user was merged is left for a later pass.
    dead: Vec<Op>,
}

impl Merger<'_> {
    fn region(&mut self, region: Region) {
        let outer = self.scope.len();
        if let Some(block) = region.only_block() {
            self.block(block);
        } else {
            self.dominator_tree(region);
        }
        if region.parent().is_some_and(|op| !op.has(Traits::ISOLATED)) {
            self.leave(outer);
        }
    }

    fn dominator_tree(&mut self, region: Region) {
        let mut children: HashMap<Option<Block>, Vec<Block>> = HashMap::default();
        for (block, parent) in Dominance::new().immediate_dominators(region) {
            children.entry(parent).or_default().push(block);
        }
        let mut pending: Vec<_> =
            region.entry().map(|entry| (entry, self.scope.len())).into_iter().collect();
        while let Some((block, scope)) = pending.pop() {
            self.leave(scope);
            self.block(block);
            pending.extend(
                children
                    .get(&Some(block))
                    .into_iter()
                    .flatten()
                    .rev()
                    .map(|&child| (child, self.scope.len())),
            );
        }
    }

    fn leave(&mut self, scope: usize) {
        for (key, displaced) in self.scope.drain(scope..).rev() {
            match displaced {
                Some(earlier) => self.known.insert(key, earlier),
                None => self.known.remove(&key),
            };
        }
    }

    fn block(&mut self, block: Block) {
        let mut last_write = None;
        for op in block.ops() {
            if op.region_count() > 0 {
                self.inside(op);
            }
            if op.has(Traits::TERMINATOR) {
                continue;
            }
            let is_pure = op.has_no_effects();
            let only_reads = || {
                op.effects()
                    .is_some_and(|effects| !effects.is_empty() && all_are(&effects, Access::Read))
            };
            if op.is_trivially_dead() {
                self.dead.push(op);
            } else if (is_pure || only_reads())
                && op.regions().all(|region| region.entry() == region.last())
            {
                self.merge(op, is_pure, last_write);
            } else if !op
                .all_effects(|effects| effects.iter().all(|effect| effect.access != Access::Write))
            {
                last_write = Some(op);
            }
        }
    }

    fn inside(&mut self, op: Op) {
        if op.has(Traits::ISOLATED | Traits::UNREGISTERED) {
            let outer = (std::mem::take(&mut self.known), std::mem::take(&mut self.scope));
            op.regions().for_each(|region| self.region(region));
            (self.known, self.scope) = outer;
        } else {
            op.regions().for_each(|region| self.region(region));
        }
    }

    /// A read merges only with one in its own block, with no write between them.
    fn merge(&mut self, op: Op, is_pure: bool, last_write: Option<Op>) {
        let key = Computation::of(op);
        match self.known.get(&key) {
            Some(&(earlier, write))
                if is_pure || (earlier.block() == op.block() && write == last_write) =>
            {
                op.results()
                    .zip(earlier.results())
                    .for_each(|(old, new)| self.ed.replace_all_uses(old, new));
                if earlier.loc() == tfmill_ir::Loc::UNKNOWN {
                    self.ed.set_loc(earlier, op.loc());
                }
                self.dead.push(op);
            }
            _ => self.scope.push((key, self.known.insert(key, (op, last_write)))),
        }
    }
}

fn all_are(effects: &[Effect], access: Access) -> bool {
    effects.iter().all(|effect| effect.access == access)
}

/// An op, compared by what it computes.
#[derive(Clone, Copy)]
struct Computation {
    op: Op,
    hash: u32,
}

impl Computation {
    fn of(op: Op) -> Self {
        let mix = |hash: u64, word: u32| {
            (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let mut hash = mix(op.kind().id().into(), op.attrs().as_attr().id());
        hash = op.results().types().fold(hash, |hash, ty| mix(hash, ty.id()));
        hash = match op.has(Traits::COMMUTATIVE) {
            true => op.operands().fold(hash, |hash, value| hash.wrapping_add(mix(0, value.id()))),
            false => op.operands().fold(hash, |hash, value| mix(hash, value.id())),
        };
        // Ops with regions often have no operands, so what they capture must tell them apart.
        if op.region_count() > 0 {
            let is_captured = |value: &Value| !op.regions().any(|region| region.defines(*value));
            let inner = op.walk().skip(1).take(8);
            hash = inner.fold(hash, |hash, inner| {
                let captured = inner
                    .operands()
                    .filter(is_captured)
                    .fold(0u32, |sum, value| sum.wrapping_add(value.id()));
                mix(mix(mix(hash, inner.kind().id()), inner.attrs().as_attr().id()), captured)
            });
        }
        Self { op, hash: (hash >> 32) as u32 }
    }
}

impl Hash for Computation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.hash);
    }
}

impl PartialEq for Computation {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
            && (self.op == other.op || equivalent(self.op, other.op, &mut HashMap::default()))
    }
}

impl Eq for Computation {}

/// `twins` pairs the values defined inside `a` with those inside `b`.
fn equivalent(a: Op, b: Op, twins: &mut HashMap<Value, Value>) -> bool {
    let same_outline = a.kind() == b.kind()
        && a.attrs() == b.attrs()
        && a.results().types().eq(b.results().types())
        && a.region_count() == b.region_count();
    let translated = || a.operands().map(|value| twins.get(&value).copied().unwrap_or(value));
    let sorted = |values: &mut dyn Iterator<Item = Value>| {
        let mut ids: SmallVec<[u32; 4]> = values.map(Value::id).collect();
        ids.sort_unstable();
        ids
    };
    let same_operands = || {
        translated().eq(b.operands())
            || (a.has(Traits::COMMUTATIVE)
                && sorted(&mut translated()) == sorted(&mut b.operands()))
    };
    same_outline
        && same_operands()
        && a.regions().zip(b.regions()).all(|(a, b)| equivalent_regions(a, b, twins))
}

fn equivalent_regions(a: Region, b: Region, twins: &mut HashMap<Value, Value>) -> bool {
    let (Some(a), Some(b)) = (a.only_block(), b.only_block()) else {
        return a.is_empty() && b.is_empty();
    };
    twins.extend(a.arguments().zip(b.arguments()));
    a.arguments().types().eq(b.arguments().types())
        && a.ops().count() == b.ops().count()
        && a.ops().zip(b.ops()).all(|(a, b)| {
            let is_same = equivalent(a, b, twins);
            twins.extend(a.results().zip(b.results()));
            is_same
        })
}
