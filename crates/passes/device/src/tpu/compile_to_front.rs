//! Moves each `tf._TPUCompileMlir` as early as its operands allow, so that compilation overlaps
//! with other work. A launch that holds one moves too. Compilations keep their order.

use tfmill_dialect_tensorflow::device::regions::used_values;
use tfmill_dialect_tensorflow::{device, tf};
use tfmill_ir::{Block, Editor, HashSet, Op, Point, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-move-tpu-compile-to-front",
    "Moves TPU compilations to the start of their blocks.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut moved = HashSet::default();
    let compilations: Vec<Op> = module.walk().filter(|op| op.is(tf::_TPUCompileMlir)).collect();
    let mut launches = Vec::new();
    for compilation in compilations {
        move_up(cx, compilation, &mut moved);
        launches.extend(compilation.parent().filter(|parent| parent.is(device::Launch)));
    }
    launches.dedup();
    launches.into_iter().for_each(|launch| move_up(cx, launch, &mut moved));
    Ok(())
}

fn move_up(ed: &mut Editor, op: Op, moved: &mut HashSet<Op>) {
    let Some(block) = op.block() else { return };
    let mut anchor = last_source(op, block).map_or(block.first(), Op::next);
    while let Some(earlier) = anchor.filter(|anchor| *anchor != op && moved.contains(anchor)) {
        anchor = earlier.next();
    }
    if let Some(anchor) = anchor.filter(|&anchor| anchor != op) {
        ed.move_op(op, Point::Before(anchor));
    }
    moved.insert(op);
}

/// The last op of `block` whose results `op` uses.
fn last_source(op: Op, block: Block) -> Option<Op> {
    let sources = used_values(op).filter_map(|value| value.def());
    (sources.filter(|source| source.block() == Some(block)))
        .reduce(|a, b| if a.is_before(b) { b } else { a })
}
