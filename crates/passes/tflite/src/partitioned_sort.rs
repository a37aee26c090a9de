//! Orders ops so that Flex ops run together, since each run of them is one call into TensorFlow.
//!
//! `flex, builtin, flex` becomes `flex, flex, builtin`, if the last does not depend on the builtin.

use std::collections::BTreeSet;

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Block, Editor, HashMap, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tfl-partitioned-topological-sort", "Keeps Flex ops together.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    function.region(0).blocks().for_each(|block| _ = sort(cx, block));
    Ok(())
}

fn is_flex(op: Op) -> bool {
    match op.kind() {
        tf::If | tf::While => false,
        tfl::CustomTf => true,
        tfl::Custom => {
            op.str_attr(sym!("custom_code")).is_some_and(|code| code.starts_with("Flex"))
        }
        _ => op.dialect_name() == "tf",
    }
}

/// For each op, those that must wait for it. Ops with effects keep their order.
fn followers(ops: &[Op]) -> Vec<Vec<usize>> {
    let places: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
    let (mut followers, mut last_effect) = (vec![Vec::new(); ops.len()], None);
    for (place, &op) in ops.iter().enumerate() {
        let operands = op.walk().flat_map(Op::operands);
        let sources = operands.filter_map(|value| places.get(&value.def()?).copied());
        let earlier_effect = if op.has_no_effects() { None } else { last_effect.replace(place) };
        sources.chain(earlier_effect).for_each(|source| followers[source].push(place));
    }
    followers
}

fn sort(ed: &mut Editor, block: Block) -> Option<()> {
    let (ops, end): (Vec<Op>, _) = (block.body_ops().collect(), block.terminator()?);
    let followers = followers(&ops);
    let mut waits = vec![0usize; ops.len()];
    followers.iter().flatten().for_each(|&follower| waits[follower] += 1);

    let side_of = |place: usize| usize::from(is_flex(ops[place]));
    let mut ready = [BTreeSet::new(), BTreeSet::new()];
    for place in (0..ops.len()).filter(|&place| waits[place] == 0) {
        ready[side_of(place)].insert(place);
    }
    let mut side = 0;
    while let Some(place) = ready[side].pop_first().or_else(|| ready[1 - side].pop_first()) {
        side = side_of(place);
        ed.move_before(ops[place], end);
        for &follower in &followers[place] {
            waits[follower] -= 1;
            if waits[follower] == 0 {
                ready[side_of(follower)].insert(follower);
            }
        }
    }
    Some(())
}
