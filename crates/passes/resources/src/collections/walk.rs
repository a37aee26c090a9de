//! Visits ops in order from `@main`, and takes collections into and out of regions.

use tfmill_dialect_standard::{Function, func, tensor};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Block, Editor, HashMap, Name, Op, Result, Type, Use, Value, ensure, sym};

use super::callees::Callees;
use super::{Collection, Companions, Kind, Mode};
use crate::emit::Emitter;

pub struct Decomposer<'a> {
    pub ed: &'a mut Editor,
    pub(super) kind: &'static Kind,
    pub(super) collections: HashMap<Value, Collection>,
    pub(super) callees: Callees,
}

/// A collection among a list of operands or results, without its values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub index: usize,
    ty: Type,
    mode: Mode,
    companions: Vec<(Name, Type)>,
}

impl Slot {
    pub(super) fn new(index: usize, buffer: Value, mode: Mode, companions: &Companions) -> Self {
        let companions = companions.iter().map(|&(name, value)| (name, value.ty())).collect();
        Self { index, ty: buffer.ty(), mode, companions }
    }
}

pub(super) fn decompose(ed: &mut Editor, module: Op, kind: &'static Kind) -> Result {
    let Some(main) = module.lookup_symbol(sym!("main")).and_then(Function::new) else {
        return Ok(());
    };
    let callees = Callees::new(module);
    let mut decomposer = Decomposer { ed, kind, collections: HashMap::default(), callees };
    main.region(0).blocks().try_for_each(|block| decomposer.visit(block))
}

impl Decomposer<'_> {
    pub fn before(&mut self, op: Op) -> Emitter<'_> {
        Emitter::before(self.ed, op)
    }

    /// The collection that is the first operand of `op`.
    pub(super) fn collection(&self, op: Op, complaint: &str) -> Result<Collection> {
        self.collections.get(&op.operand(0)).cloned().ok_or_else(|| op.error(complaint))
    }

    /// Erases `op`. Users outside the `tf` dialect insist on their types, so they get a cast.
    pub fn replace(&mut self, op: Op, values: &[Value]) {
        for (old, &new) in op.results().zip(values) {
            let may_retype_returns = self.kind.is_value && self.callees.is_inside();
            let needs_cast = |operand: Use| match operand.user() {
                user if user.is(func::Return) => !may_retype_returns,
                user => user.dialect_name() != "tf",
            };
            let is_retyped = old.ty() != new.ty() && !self.collections.contains_key(&new);
            if is_retyped && old.uses().any(needs_cast) {
                let cast = self.before(op).op(tensor::Cast, &[new], old.ty());
                self.ed.replace_uses_if(old, cast, needs_cast);
            }
            self.ed.replace_all_uses(old, new);
        }
        self.ed.erase(op);
    }

    pub(super) fn visit(&mut self, block: Block) -> Result {
        for op in block.ops().collect::<Vec<_>>() {
            match op.kind() {
                tf::Identity | tf::IdentityN => self.replace(op, &op.operands().to_vec()),
                tf::While | tf::If | tf::Case => self.visit_caller(op)?,
                tf::PartitionedCall | tf::StatefulPartitionedCall => self.visit_caller(op)?,
                tf::WhileRegion | tf::IfRegion | tf::CaseRegion if self.kind.is_value => {
                    self.thread_through_regions(op)?;
                }
                tf::WhileRegion | tf::IfRegion | tf::CaseRegion => {
                    refuse_handles(op)?;
                    self.visit_regions(op)?;
                }
                _ if op.region_count() > 0 && self.captures_collection(op) => {
                    self.visit_regions(op)?;
                }
                _ => (self.kind.rewrite)(self, op)?,
            }
        }
        Ok(())
    }

    fn captures_collection(&self, op: Op) -> bool {
        op.walk().flat_map(Op::operands).any(|value| self.collections.contains_key(&value))
    }

    fn visit_regions(&mut self, op: Op) -> Result {
        op.regions().flat_map(|region| region.blocks()).try_for_each(|block| self.visit(block))
    }

    fn thread_through_regions(&mut self, op: Op) -> Result {
        let (inputs, companions) = self.slots(op);
        let mut outputs = Vec::new();
        let bodies: Vec<Block> = op.regions().filter_map(|region| region.entry()).collect();
        let first_giver = usize::from(op.is(tf::WhileRegion));
        for (index, &body) in bodies.iter().enumerate() {
            self.receive(body, &inputs);
            self.visit(body)?;
            // A loop's condition may forward the arguments after its verdict.
            if let Some(end) = body.last() {
                let given = self.give(end);
                if index == first_giver {
                    outputs = given;
                }
            }
        }
        if let Some(end) = bodies.get(first_giver).and_then(|body| body.last())
            && !outputs.is_empty()
        {
            let operands: Vec<Value> = op.operands().chain(companions).collect();
            let new = self.ed.rebuild(op, &operands, &end.operands().type_vec());
            self.track(new.results().to_vec(), op.result_count(), &outputs);
            self.replace(op, &new.results().to_vec());
        }
        Ok(())
    }

    /// The collections among the operands of `op`, and all their companions.
    fn slots(&self, op: Op) -> (Vec<Slot>, Vec<Value>) {
        let (mut slots, mut values) = (Vec::new(), Vec::new());
        for (index, operand) in op.operands().enumerate() {
            if let Some(Collection { companions, mode }) = self.collections.get(&operand) {
                slots.push(Slot::new(index, operand, *mode, companions));
                values.extend(companions.iter().map(|&(_, value)| value));
            }
        }
        (slots, values)
    }

    /// Makes the arguments of `block` take buffers, and appends arguments for their companions.
    pub(super) fn receive(&mut self, block: Block, slots: &[Slot]) {
        let count = block.argument_count();
        for slot in slots {
            let argument = block.argument(slot.index);
            self.ed.set_type(argument, slot.ty);
            for &(_, ty) in &slot.companions {
                self.ed.add_argument(block, ty, argument.loc());
            }
        }
        self.track(block.arguments().to_vec(), count, slots);
    }

    /// Makes a terminator give the companions of the collections that it gives.
    pub(super) fn give(&mut self, terminator: Op) -> Vec<Slot> {
        let (slots, companions) = self.slots(terminator);
        self.ed.append_operands(terminator, companions);
        slots
    }

    /// Records the collections in `values`, whose companions start at `first_companion`.
    pub(super) fn track(&mut self, values: Vec<Value>, first_companion: usize, slots: &[Slot]) {
        let mut rest = values[first_companion..].iter().copied();
        for slot in slots {
            let names = slot.companions.iter().map(|&(name, _)| name);
            let companions = names.zip(&mut rest).collect();
            self.collections.insert(values[slot.index], Collection { companions, mode: slot.mode });
        }
    }
}

fn refuse_handles(op: Op) -> Result {
    for (role, values) in [("operand", op.operands()), ("result", op.results())] {
        for (index, ty) in values.types().enumerate() {
            ensure!(
                op,
                !types::is_resource(ty),
                "found unexpected type '{ty}' of {role} #{index}, resource type {role}s are \
                 expected to have been canonicalized away for region based control flow ops"
            );
        }
    }
    Ok(())
}
