//! The passes that make and undo Flex ops. They are here, above the other passes, because a Flex
//! op holds a node of a graph file.

mod fall_back;
mod lift;

pub(crate) use lift::lift_where_possible;

pub(crate) static PASSES: &[tfmill_rewrite::Pass] = &[fall_back::PASS, lift::PASS];
