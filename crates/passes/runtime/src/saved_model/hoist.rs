//! Moves invariant ops to `@_tfrt_resource_init`, which stores their results in numbered slots.

use tfmill_analysis::referenced;
use tfmill_dialect_runtime::interface::RESOURCE_INITIALIZER;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, HashSet, Op, Point, Value, sym};

use super::invariants::Invariants;

const DEFAULT_DEVICE: &str = "/job:localhost/replica:0/task:0/device:CPU:0";

/// A hoisted value that its function still needs.
struct Slot {
    index: i64,
    value: Value,
    device: &'static str,
}

pub fn hoist(ed: &mut Editor, module: Op, initializers: &[Function], fuse: bool) {
    let is_initializer: HashSet<Function> = initializers.iter().copied().collect();
    let early = reachable(initializers.iter().copied());
    let entries = Function::all_in(module).filter(|f| f.is_public() && !is_initializer.contains(f));
    let late = reachable(entries);
    let serves = |f: &Function| late.contains(f) || !early.contains(f);
    let serving: Vec<Function> = Function::all_in(module).filter(serves).collect();
    let invariants = Invariants::new(module, &serving);
    // Initializers run before the slots are filled, and XLA cannot read them.
    let launches = module.walk().filter(|&op| is_compiled(op));
    let compiled = reachable(launches.flat_map(referenced));
    let may_hoist =
        |f: &&Function| !early.contains(f) && !compiled.contains(f) && f.entry().is_some();

    let name = module.unused_symbol_name(RESOURCE_INITIALIZER);
    let init = Function::create(ed.at_start(module.body()), module.loc(), name, &[], &[]);
    let mut slot_count = 0;
    for &function in serving.iter().filter(may_hoist) {
        let slots = store(ed, &invariants.of(function), init, slot_count);
        slot_count += slots.len() as i64;
        let top = function.body().first().map_or(Point::End(function.body()), Point::Before);
        let mut groups: Vec<Vec<Slot>> = Vec::new();
        for slot in slots {
            let group =
                fuse.then(|| groups.iter_mut().find(|group| group[0].device == slot.device));
            match group.flatten() {
                Some(group) => group.push(slot),
                None => groups.push(vec![slot]),
            }
        }
        groups.iter().for_each(|group| fetch(ed.at(top), group, init));
    }
    func::Return.at(module.loc()).create(ed.at_end(init.body()));
}

fn store(ed: &mut Editor, ops: &[Op], init: Function, first_index: i64) -> Vec<Slot> {
    let (hoisted, mut slots) = (ops.iter().copied().collect::<HashSet<Op>>(), Vec::new());
    for &op in ops {
        ed.move_op(op, Point::End(init.body()));
        let device =
            op.str_attr(sym!("device")).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_DEVICE);
        for value in op.results().filter(|value| value.users().any(|user| !hoisted.contains(&user)))
        {
            let index = first_index + slots.len() as i64;
            (tf::_TfrtSetResource.at(op.loc()).operand(value))
                .attr(sym!("index"), index)
                .attr(sym!("device"), device)
                .create(ed.at_end(init.body()));
            slots.push(Slot { index, value, device });
        }
    }
    slots
}

fn fetch(ed: &mut Editor, slots: &[Slot], init: Function) {
    let names = |name| {
        let of_slot =
            |slot: &Slot| slot.value.def()?.attr(name).filter(|attr| attr.as_str().is_some());
        Attr::array(slots.iter().map(|slot| of_slot(slot).unwrap_or_else(|| "".into())))
    };
    let fetch = (tf::_TfrtGetResource.at(slots[0].value.loc()))
        .results(slots.iter().map(|slot| slot.value.ty()))
        .attr(sym!("indices"), Attr::array(slots.iter().map(|slot| slot.index)))
        .attr(sym!("container"), names(sym!("container")))
        .attr(sym!("shared_name"), names(sym!("shared_name")))
        .attr(sym!("device"), slots[0].device)
        .create(ed);
    for (slot, result) in slots.iter().zip(fetch.results()) {
        ed.replace_uses_if(slot.value, result, |operand| !init.contains(operand.user()));
    }
}

fn is_compiled(op: Op) -> bool {
    matches!(op.kind(), tf::XlaLaunch | tf::XlaLaunchV2) || op.flag(sym!("_XlaMustCompile"))
}

fn reachable(roots: impl IntoIterator<Item = Function>) -> HashSet<Function> {
    tfmill_analysis::reachable(roots).into_iter().collect()
}
