//! Clean-up that needs a view of a whole region: dead blocks, dead arguments and dead ops.

use std::ops::Range;

use tfmill_ir::{Attr, Block, Editor, HashSet, Op, Region, Type, sym};

/// Which operands of a branch go to its successor number `index`. By convention a branch's row
/// ends with one operand group for each successor.
pub fn successor_operands(branch: Op, index: usize) -> Option<Range<usize>> {
    let info = branch.info();
    let first_group = info
        .operands
        .len()
        .checked_sub(branch.successors().len())
        .filter(|_| info.is_registered())?;
    Some(branch.operand_range(first_group + index))
}

/// Says whether anything was removed, from `region` or the regions inside it.
pub fn simplify_regions(ed: &mut Editor, region: Region) -> bool {
    let edits = ed.edit_count();
    simplify(ed, region);
    ed.edit_count() != edits
}

fn simplify(ed: &mut Editor, region: Region) {
    if let Some(block) = region.only_block() {
        return sweep(ed, block);
    }
    let reachable = region.reverse_post_order();
    let is_reachable: HashSet<Block> = reachable.iter().copied().collect();
    region
        .blocks()
        .filter(|block| !is_reachable.contains(block))
        .for_each(|block| ed.erase_block(block));
    reachable.iter().rev().for_each(|&block| sweep(ed, block));
    drop_unused_arguments(ed, region);
}

/// Going backwards lets one sweep remove a whole dead chain.
fn sweep(ed: &mut Editor, block: Block) {
    for op in block.ops_reversed() {
        if op.is_trivially_dead() {
            ed.erase(op);
        } else {
            op.regions().for_each(|region| simplify(ed, region));
        }
    }
}

fn drop_unused_arguments(ed: &mut Editor, region: Region) {
    let branches: Vec<Op> =
        region.blocks().filter_map(Block::last).filter(|op| op.successors().len() > 0).collect();
    if branches.iter().any(|&branch| successor_operands(branch, 0).is_none()) {
        return;
    }
    let later_blocks = || region.blocks().skip(1);
    let unused: HashSet<_> =
        later_blocks().flat_map(Block::arguments).filter(|value| value.is_unused()).collect();
    if unused.is_empty() {
        return;
    }
    for branch in branches {
        let first_group = branch.info().operands.len() - branch.successors().len();
        let mut groups: Vec<Vec<_>> =
            (0..first_group).map(|port| branch.operand_group(port).collect()).collect();
        for (port, block) in (first_group..).zip(branch.successors()) {
            let passed = branch.operand_group(port).zip(block.arguments());
            groups.push(
                passed
                    .filter(|(_, argument)| !unused.contains(argument))
                    .map(|(value, _)| value)
                    .collect(),
            );
        }
        if branch.has_attr(sym!("operandSegmentSizes")) {
            let sizes: Vec<i64> = groups.iter().map(|group| group.len() as i64).collect();
            ed.set_attr(
                branch,
                sym!("operandSegmentSizes"),
                Attr::dense_array(Type::i32(), &sizes),
            );
        }
        ed.set_operands(branch, groups.concat());
    }
    later_blocks()
        .for_each(|block| ed.retain_arguments(block, |argument| !unused.contains(&argument)));
}
