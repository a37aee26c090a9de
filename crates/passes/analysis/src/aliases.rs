//! Which resources each handle may refer to.
//!
//! As in TensorFlow, the arguments of a function are taken to be different resources unless they
//! have the same `tf._resource_arg_unique_id`, and to differ from those that it looks up by name.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{device, executor, tf, types};
use tfmill_ir::{
    Access, Attr, Effect, HashMap, Op, Region, SmallVec, Target, Value, Values, smallvec, sym,
};
use tfmill_rewrite::{Analysis, PassContext};

use crate::handle_flow::callees;
use crate::{ResourceIdentity, callees_first};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct ResourceId(u32);

type Ids = SmallVec<[ResourceId; 2]>;

/// Why handles with separate definitions share a resource.
#[derive(PartialEq, Eq, Hash)]
enum Shared {
    Identity(ResourceIdentity),
    Argument(Function, Attr),
    /// All that is known is the class, such as `LookupTable`.
    Class(&'static str),
}

#[derive(Default)]
pub struct ResourceAliases {
    /// Sorted. A handle that is missing may refer to anything.
    ids: HashMap<Value, Ids>,
    shared: HashMap<Shared, ResourceId>,
    count: u32,
    /// For each result of a function, the argument that it returns.
    forwarded: HashMap<Function, Vec<Option<usize>>>,
}

impl Analysis for ResourceAliases {
    fn compute(_: &mut PassContext<'_>, module: Op) -> Self {
        let mut aliases = Self::default();
        callees_first(module).into_iter().for_each(|function| aliases.visit_function(function));
        aliases
    }
}

impl ResourceAliases {
    /// The resources that `handle` may refer to, or `None` if it may be any.
    pub fn resources(&self, handle: Value) -> Option<&[ResourceId]> {
        self.ids.get(&handle).map(|ids| ids.as_slice())
    }

    pub fn may_alias(&self, a: Value, b: Value) -> bool {
        let known = self.resources(a).zip(self.resources(b));
        known.is_none_or(|(a, b)| a.iter().any(|id| b.binary_search(id).is_ok()))
    }

    /// A new id, or the one already given for the same reason.
    fn id(&mut self, reason: Option<Shared>) -> Ids {
        self.count += 1;
        let fresh = ResourceId(self.count);
        smallvec![reason.map_or(fresh, |reason| *self.shared.entry(reason).or_insert(fresh))]
    }

    fn visit_function(&mut self, function: Function) {
        for argument in handles(function.arguments()) {
            let unique_id = function.arg_attr(argument.index(), sym!("tf._resource_arg_unique_id"));
            let ids = self.id(unique_id.map(|id| Shared::Argument(function, id)));
            self.ids.insert(argument, ids);
        }
        self.visit_region(function.region(0));
        self.forwarded.insert(function, self.forwarded_arguments(function.region(0)));
    }

    fn visit_region(&mut self, region: Region) {
        for op in region.ops() {
            for inner in op.regions() {
                if matches!(op.kind(), tf::WhileRegion | device::Replicate) {
                    for argument in handles(inner.arguments()) {
                        let ids = self.id(None);
                        self.ids.insert(argument, ids);
                    }
                }
                self.visit_region(inner);
            }
            if handles(op.results()).next().is_none() {
                continue;
            }
            let loop_body = op.is(tf::WhileRegion).then(|| self.forwarded_arguments(op.region(1)));
            for result in handles(op.results()) {
                let sources = self.sources(op, result.index(), loop_body.as_deref());
                let ids = match sources {
                    Some(sources) => self.union(&sources),
                    None => self.allocated(op, result),
                };
                self.ids.extend(ids.map(|ids| (result, ids)));
            }
        }
    }

    /// For each value that `region` gives, the argument with the same resource.
    fn forwarded_arguments(&self, region: Region) -> Vec<Option<usize>> {
        let Some(end) = region.only_block().and_then(|block| block.last()) else {
            return Vec::new();
        };
        let arguments = region.arguments().rev();
        let owners: HashMap<&[ResourceId], usize> =
            arguments.filter_map(|value| Some((self.resources(value)?, value.index()))).collect();
        end.operands().map(|value| owners.get(self.resources(value)?).copied()).collect()
    }

    /// The values that result `index` of `op` may be a copy of, if it is always a copy.
    fn sources(
        &self,
        op: Op,
        index: usize,
        loop_body: Option<&[Option<usize>]>,
    ) -> Option<Vec<Value>> {
        let given = |region: Region| region.only_block()?.last()?.operands().get(index);
        match op.kind() {
            tf::Identity | tf::IdentityN | tf::Cast => Some(vec![op.operands().get(index)?]),
            tf::TPUReplicatedInput => Some(op.operands().to_vec()),
            tf::IfRegion | tf::CaseRegion | device::Launch | device::Cluster => {
                op.regions().map(given).collect()
            }
            executor::Graph | executor::Island => op.regions().map(given).collect(),
            tf::WhileRegion => around_loop(op, index, loop_body?),
            tf::While => {
                around_loop(op, index, self.forwarded.get(&Function::named_by(op, sym!("body"))?)?)
            }
            _ => {
                let (functions, own_operands) = callees(op)?;
                let passed = |function| {
                    op.operands().get(own_operands + (*self.forwarded.get(function)?.get(index)?)?)
                };
                functions.iter().map(passed).collect()
            }
        }
    }

    fn union(&self, handles: &[Value]) -> Option<Ids> {
        let mut ids = Ids::new();
        for &handle in handles {
            ids.extend_from_slice(self.resources(handle)?);
        }
        ids.sort_unstable();
        ids.dedup();
        Some(ids)
    }

    fn allocated(&mut self, op: Op, handle: Value) -> Option<Ids> {
        if op.info().has_tag("allocates_handle") {
            return Some(self.id(ResourceIdentity::of(handle).map(Shared::Identity)));
        }
        let allocation = Effect { access: Access::Allocate, target: Target::Value(handle) };
        let class = op.effects()?.contains(&allocation).then(|| class_of(op, handle))??;
        Some(self.id(Some(Shared::Class(class))))
    }
}

fn handles(values: Values) -> impl Iterator<Item = Value> {
    values.filter(|value| types::is_resource(value.ty()))
}

/// The operands that may end up as result `index`, after any number of rounds.
fn around_loop(op: Op, index: usize, forwarded: &[Option<usize>]) -> Option<Vec<Value>> {
    let mut positions = vec![index];
    let mut next = (*forwarded.get(index)?)?;
    while !positions.contains(&next) {
        positions.push(next);
        next = (*forwarded.get(next)?)?;
    }
    positions.into_iter().map(|position| op.operands().get(position)).collect()
}

/// The class of resource, such as `Variable`, that the row of `op` gives for one of its values.
pub(crate) fn class_of(op: Op, value: Value) -> Option<&'static str> {
    op.info().tag("on")?.split(',').find_map(|entry| {
        let (port, class) = entry.trim().split_once(':')?;
        op.values_named(port)?.any(|named| named == value).then_some(class)
    })
}
