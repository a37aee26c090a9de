//! What each op reads and writes.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{device, executor, tf, types};
use tfmill_ir::{Access, Attr, HashMap, HashSet, Op, SmallVec, Target, Traits, Value, sym};

use crate::aliases::class_of;
use crate::handle_flow::callees;
use crate::{ResourceAliases, ResourceId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    /// Possibly any, other than a channel.
    Unknown,
    Handle(ResourceId),
    /// State that has no handle, such as the random-number generator.
    Global(usize),
    /// Sends or receives with one key, which are ordered only among themselves.
    Channel(usize),
}

/// Resources, and whether each is written.
#[derive(Clone, Default)]
pub struct Accesses(SmallVec<[(Resource, bool); 2]>);

impl Accesses {
    fn anything() -> Self {
        Self([(Resource::Unknown, true)].into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Resource, bool)> {
        self.0.iter().copied()
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// With each resource once, in order.
    pub fn merged(mut self) -> Self {
        self.0.sort_unstable_by_key(|&(resource, is_write)| (resource, !is_write));
        self.0.dedup_by_key(|(resource, _)| *resource);
        self
    }
}

pub struct Collector<'a> {
    aliases: &'a ResourceAliases,
    /// Numbers for classes of state, each with the attributes that tell its instances apart.
    globals: HashMap<(&'static str, Instance), usize>,
    /// What calling a function accesses, besides the handles passed to it.
    summaries: HashMap<Function, Accesses>,
    pure_functions: HashSet<Function>,
}

type Instance = [Option<Attr>; 3];

impl<'a> Collector<'a> {
    pub fn new(aliases: &'a ResourceAliases) -> Self {
        let (globals, summaries, pure_functions) = Default::default();
        Self { aliases, globals, summaries, pure_functions }
    }

    pub fn summarize(&mut self, function: Function, mut accesses: Accesses) {
        accesses.0.retain(|(resource, _)| !matches!(resource, Resource::Handle(_)));
        // The caller may hold another handle to what this one looks up.
        if function.entry().is_none() || function.walk().any(looks_up_resource) {
            accesses.extend(&Accesses::anything());
        }
        self.summaries.insert(function, accesses);
        if function.entry().is_some() && function.walk().skip(1).all(|op| self.is_harmless(op)) {
            self.pure_functions.insert(function);
        }
    }

    /// A failed assertion ends the whole run, so nothing needs to be ordered around one.
    fn is_harmless(&self, op: Op) -> bool {
        match op.kind() {
            executor::Graph => false,
            tf::Assert | tf::IfRegion => true,
            _ if op.has(Traits::TERMINATOR) || op.has_no_effects() => true,
            _ => self.calls_pure_functions(op),
        }
    }

    fn calls_pure_functions(&self, op: Op) -> bool {
        callees(op).is_some_and(|(all, _)| all.iter().all(|f| self.pure_functions.contains(f)))
    }

    /// `inner` is what the regions of `op` access.
    pub fn accesses(&mut self, op: Op, inner: Accesses) -> Accesses {
        if op.has(Traits::TERMINATOR) || op.attr(sym!("is_stateless")) == Some(true.into()) {
            return Accesses::default();
        }
        match op.kind() {
            executor::Graph | executor::Island | device::Launch | device::Cluster => inner,
            tf::IfRegion | tf::CaseRegion => inner,
            tf::WhileRegion => self.of_loop(op, inner),
            device::Replicate | device::ParallelExecute => Accesses::anything(),
            _ if op.dialect_name() == "tf_executor" || op.has_no_effects() => Accesses::default(),
            tf::StatefulPartitionedCall if self.calls_pure_functions(op) => Accesses::default(),
            _ => match callees(op) {
                Some((functions, _)) => self.of_call(op, &functions),
                None => self.declared(op).unwrap_or_else(Accesses::anything),
            },
        }
    }

    fn add_handle(&self, accesses: &mut Accesses, handle: Value, is_write: bool) {
        match self.aliases.resources(handle) {
            Some(ids) => accesses.0.extend(ids.iter().map(|&id| (Resource::Handle(id), is_write))),
            None => accesses.0.push((Resource::Unknown, is_write)),
        }
    }

    /// What a loop does to a handle that it carries, it does to all that the handle may be.
    fn of_loop(&self, op: Op, inner: Accesses) -> Accesses {
        let mut accesses = inner.merged();
        let touched: HashMap<Resource, bool> = accesses.iter().collect();
        for argument in op.regions().flat_map(|region| region.arguments()) {
            let ids = self.aliases.resources(argument).unwrap_or_default();
            let found = ids.iter().find_map(|&id| touched.get(&Resource::Handle(id)));
            if let (Some(&is_write), Some(result)) = (found, op.results().get(argument.index())) {
                self.add_handle(&mut accesses, result, is_write);
            }
        }
        accesses
    }

    fn of_call(&self, op: Op, functions: &[Function]) -> Accesses {
        let mut accesses = Accesses::default();
        for function in functions {
            // Only a recursive call finds no summary.
            accesses.extend(self.summaries.get(function).unwrap_or(&Accesses::anything()));
        }
        handles(op).for_each(|handle| self.add_handle(&mut accesses, handle, true));
        if accesses.is_empty() { Accesses::anything() } else { accesses }
    }

    fn declared(&mut self, op: Op) -> Option<Accesses> {
        let (effects, mut accesses) = (op.effects()?, Accesses::default());
        for effect in effects.iter().filter(|effect| effect.access != Access::Allocate) {
            let is_write = effect.access != Access::Read;
            let class = match effect.target {
                Target::Value(handle) if types::is_resource(handle.ty()) => {
                    self.add_handle(&mut accesses, handle, is_write);
                    continue;
                }
                Target::Value(key) => class_of(op, key)?,
                Target::Resource(class) => class.as_str(),
            };
            accesses.0.extend(self.global(op, class).map(|resource| (resource, is_write)));
        }
        let described: HashSet<Value> = (effects.iter())
            .filter_map(|effect| match effect.target {
                Target::Value(value) => Some(value),
                Target::Resource(_) => None,
            })
            .collect();
        for handle in handles(op).filter(|handle| !described.contains(handle)) {
            self.add_handle(&mut accesses, handle, true);
        }
        Some(accesses)
    }

    /// The instance of a class of state that `op` uses. `None` if the use orders nothing.
    fn global(&mut self, op: Op, class: &'static str) -> Option<Resource> {
        let attrs = |names: [_; 3]| names.map(|name| op.attr_or_default(name));
        let instance = match class {
            "MustExecute" | "GlobalIterId" => return None,
            // Ordering tokens, where there are any, say all that there is to say.
            "CollectiveReduceOrdering" if handles(op).next().is_some() => return None,
            "CollectiveReduceOrdering" => Instance::default(),
            _ if !op.info().has_tag("has_resource_instance") => Instance::default(),
            _ if op.has_attr(sym!("key")) => [op.attr(sym!("key")), None, None],
            "Send" | "Recv" => {
                attrs([sym!("tensor_name"), sym!("send_device"), sym!("recv_device")])
            }
            _ => {
                let device = op.str_attr(sym!("device")).unwrap_or_default();
                [op.attr_or_default(sym!("device_ordinal")), Some(device.into()), None]
            }
        };
        let next = self.globals.len();
        let number = *self.globals.entry((class, instance)).or_insert(next);
        let is_channel = matches!(class, "Send" | "Recv");
        Some(if is_channel { Resource::Channel(number) } else { Resource::Global(number) })
    }
}

fn handles(op: Op) -> impl Iterator<Item = Value> {
    op.operands().chain(op.results()).filter(|value| types::is_resource(value.ty()))
}

fn looks_up_resource(op: Op) -> bool {
    op.results().any(|result| types::is_resource(result.ty()))
        && op.info().is_inherent(sym!("shared_name"))
}
