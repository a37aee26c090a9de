//! Writes each stream as a function, and the first one in place of the original body.

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{
    Attr, Editor, HashMap, HashSet, Loc, Mapping, Name, Op, OpKind, Type, Value, Visibility, sym,
};

use super::channels::{Channels, Slot};
use super::streams::Schedule;
use super::{inputs, is_copied};

struct Emitter<'a> {
    schedule: &'a Schedule,
    channels: &'a Channels,
    functions: &'a [Function],
    loc: Loc,
    slots: HashMap<Slot, Value>,
    /// From the original values to those of this stream.
    mapping: Mapping,
    awaited: HashSet<usize>,
    handles: Vec<Value>,
}

pub fn emit(ed: &mut Editor, function: Function, schedule: &Schedule, channels: &Channels) {
    let original: Vec<Op> = function.body().ops().collect();
    let mut functions = vec![function];
    for (stream, slots) in schedule.streams.iter().zip(&channels.slots).skip(1) {
        let name =
            function.unused_symbol_name(&format!("{}_stream_{}", function.name(), stream.id));
        let types: Vec<Type> = slots.iter().map(|&slot| type_of(slot)).collect();
        let next = *functions[functions.len() - 1];
        let created = Function::create(ed.before(next), function.loc(), name, &types, &[]);
        ed.set_visibility(*created, Visibility::Private);
        functions.push(created);
    }
    for (stream, own) in functions.iter().enumerate() {
        let (slots, mapping, awaited, handles) = Default::default();
        let (functions, loc) = (&functions, function.loc());
        let mut emitter =
            Emitter { schedule, channels, functions, loc, slots, mapping, awaited, handles };
        ed.at_end(own.body());
        emitter.begin(ed, stream);
        emitter.run(ed, stream);
    }
    original.into_iter().rev().for_each(|op| ed.erase(op));
}

fn type_of(slot: Slot) -> Type {
    match slot {
        Slot::Input(value) => value.ty(),
        Slot::Future(_) | Slot::ControlFuture(_) => mlrt::future(),
        Slot::Promise(_) | Slot::ControlPromise(_) => mlrt::promise(),
    }
}

impl Emitter<'_> {
    fn begin(&mut self, ed: &mut Editor, stream: usize) {
        let arguments = self.functions[stream].arguments();
        if stream == 0 {
            self.mapping.insert_all(arguments.clone(), arguments);
            let (values, signals) = (self.channels.values.len(), self.channels.signals.len());
            self.allocate(
                ed,
                tf_mlrt::AllocateFutures,
                sym!("num_futures"),
                values,
                [Slot::Promise, Slot::Future],
            );
            let controls = [Slot::ControlPromise, Slot::ControlFuture];
            self.allocate(ed, mlrt::AllocateControlFutures, sym!("num"), signals, controls);
            return;
        }
        for (&slot, argument) in self.channels.slots[stream].iter().zip(arguments) {
            match slot {
                Slot::Input(value) => self.mapping.insert(value, argument),
                _ => _ = self.slots.insert(slot, argument),
            }
        }
    }

    fn allocate(
        &mut self,
        ed: &mut Editor,
        kind: OpKind,
        attr: Name,
        count: usize,
        ends: [fn(usize) -> Slot; 2],
    ) {
        if count == 0 {
            return;
        }
        let slots = ends.into_iter().flat_map(|end| (0..count).map(end));
        let op = (kind.at(self.loc).results(slots.clone().map(type_of)))
            .attr(attr, Attr::int(count as i64, Type::int(32)))
            .attr(sym!("resultSegmentSizes"), Attr::dense_array(Type::int(32), &[count as i64; 2]))
            .create(ed);
        self.slots.extend(slots.zip(op.results()));
    }

    fn run(&mut self, ed: &mut Editor, stream: usize) {
        let streams = &self.schedule.streams;
        let mut children = streams[stream].children.iter().copied().peekable();
        let mut previous = None;
        for position in streams[stream].ops.iter().copied().map(Some).chain([None]) {
            while let Some(child) = children.next_if(|&child| streams[child].after == previous) {
                self.start(ed, child);
            }
            position.into_iter().for_each(|position| self.op(ed, position));
            previous = position;
        }
        if stream != 0 {
            self.await_children(ed);
            func::Return.at(self.loc).create(ed);
        }
    }

    fn start(&mut self, ed: &mut Editor, child: usize) {
        let operands = self.channels.slots[child].iter().map(|&slot| match slot {
            Slot::Input(value) => self.mapping.lookup(value),
            _ => self.slots[&slot],
        });
        let start = mlrt::Async.at(self.loc).operands(operands).result(mlrt::async_handle());
        self.handles.push(start.attr(sym!("callee"), self.functions[child].symbol()).value(ed));
    }

    fn await_children(&mut self, ed: &mut Editor) {
        for handle in self.handles.drain(..) {
            mlrt::AwaitHandle.at(self.loc).operand(handle).create(ed);
        }
    }

    fn op(&mut self, ed: &mut Editor, position: usize) {
        let op = self.schedule.ops[position];
        inputs(op).for_each(|value| self.obtain(ed, value));
        for &number in self.channels.waits.get(&position).into_iter().flatten() {
            if self.awaited.insert(number) {
                mlrt::AwaitControl
                    .at(op.loc())
                    .operand(self.slots[&Slot::ControlFuture(number)])
                    .create(ed);
            }
        }
        if position + 1 == self.schedule.ops.len() {
            self.await_children(ed);
        }
        let copy = ed.clone_op(op, &mut self.mapping);
        for (value, result) in op.results().zip(copy.results()) {
            if let Some(&number) = self.channels.values.get(&value) {
                let promise = self.slots[&Slot::Promise(number)];
                tf_mlrt::TfPromise.at(op.loc()).operands([promise, result]).create(ed);
            }
        }
        if let Some(&number) = self.channels.signals.get(&position) {
            mlrt::PromiseControl
                .at(op.loc())
                .operand(self.slots[&Slot::ControlPromise(number)])
                .create(ed);
        }
    }

    /// Makes sure that this stream has `value`.
    fn obtain(&mut self, ed: &mut Editor, value: Value) {
        if self.mapping.get(value).is_some() {
            return;
        }
        if let Some(constant) = value.def().filter(|&op| is_copied(op)) {
            ed.clone_op(constant, &mut self.mapping);
        } else {
            let future = self.slots[&Slot::Future(self.channels.values[&value])];
            let awaited =
                tf_mlrt::TfAwait.at(value.loc()).operand(future).result(value.ty()).value(ed);
            self.mapping.insert(value, awaited);
        }
    }
}
