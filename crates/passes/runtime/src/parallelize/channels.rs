//! What crosses between streams, and so what each stream's function takes.

use tfmill_analysis::SideEffects;
use tfmill_ir::{HashMap, HashSet, Value};

use super::inputs;
use super::streams::Schedule;

/// An argument of a stream's function. Futures and their promises share a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Input(Value),
    Future(usize),
    ControlFuture(usize),
    Promise(usize),
    ControlPromise(usize),
}

#[derive(Default)]
pub struct Channels {
    /// The number of the future for each value that has one.
    pub values: HashMap<Value, usize>,
    /// The number of the control future for each op that another stream waits for.
    pub signals: HashMap<usize, usize>,
    /// For each op, the control futures that it waits for.
    pub waits: HashMap<usize, Vec<usize>>,
    /// For each stream, what it and the streams that it starts need.
    pub slots: Vec<Vec<Slot>>,
}

impl Channels {
    pub fn new(schedule: &Schedule, effects: &SideEffects) -> Self {
        let count = schedule.streams.len();
        let mut channels = Self { slots: vec![Vec::new(); count], ..Self::default() };
        let mut consumers: Vec<usize> = (0..count).collect();
        consumers.sort_by_key(|&stream| (stream == 0, schedule.streams[stream].id));
        for stream in consumers {
            for &op in &schedule.streams[stream].ops {
                channels.connect_values(schedule, op);
                channels.connect_effects(schedule, op, effects);
            }
        }
        (1..count).rev().for_each(|stream| channels.complete(schedule, stream));
        channels
    }

    fn connect_values(&mut self, schedule: &Schedule, op: usize) {
        let stream = schedule.stream_of[op];
        for value in inputs(schedule.ops[op]) {
            let slot = match value.def().map(|def| schedule.positions.get(&def)) {
                None => Slot::Input(value),
                Some(None) => continue,
                Some(Some(&source)) if schedule.stream_of[source] == stream => continue,
                Some(Some(&source)) if schedule.precedes(source, stream) => Slot::Input(value),
                Some(Some(&source)) => {
                    let next = self.values.len();
                    let number = *self.values.entry(value).or_insert(next);
                    self.slots[schedule.stream_of[source]].push(Slot::Promise(number));
                    Slot::Future(number)
                }
            };
            self.slots[stream].push(slot);
        }
    }

    fn connect_effects(&mut self, schedule: &Schedule, op: usize, effects: &SideEffects) {
        let stream = schedule.stream_of[op];
        let earlier = effects.predecessors(schedule.ops[op]).iter();
        for &source in earlier.filter_map(|before| schedule.positions.get(before)) {
            if schedule.stream_of[source] != stream && !schedule.precedes(source, stream) {
                let next = self.signals.len();
                let number = *self.signals.entry(source).or_insert(next);
                self.slots[schedule.stream_of[source]].push(Slot::ControlPromise(number));
                self.slots[stream].push(Slot::ControlFuture(number));
                self.waits.entry(op).or_default().push(number);
            }
        }
    }

    /// Adds what the stream passes on to its children, and puts the slots in order.
    fn complete(&mut self, schedule: &Schedule, stream: usize) {
        let mut slots = std::mem::take(&mut self.slots[stream]);
        let is_made_here =
            |slot: &Slot| matches!(slot, Slot::Input(value) if value.def().is_some());
        for &child in &schedule.streams[stream].children {
            slots.extend(self.slots[child].iter().filter(|slot| !is_made_here(slot)));
        }
        let mut seen = HashSet::default();
        slots.retain(|&slot| seen.insert(slot));
        slots.sort_by_key(|&slot| match slot {
            Slot::Input(_) => (0, 0),
            Slot::Future(number) => (1, number),
            Slot::ControlFuture(number) => (2, number),
            Slot::Promise(number) => (3, number),
            Slot::ControlPromise(number) => (4, number),
        });
        self.slots[stream] = slots;
    }
}
