//! Modules that travel as text in an attribute.

use tfmill_ir::builtin;
use tfmill_syntax::{PrintOptions, print_op};

use crate::prelude::*;

pub fn new_module(ed: &mut Editor) -> Op {
    let module = ed.with_point(Point::Detached, |ed| {
        builtin::Module.at(Loc::UNKNOWN).empty_regions(1).create(ed)
    });
    ed.add_block(module.region(0), []);
    module
}

/// Erases `module`, and gives its text with locations.
pub fn into_text(ed: &mut Editor, module: Op) -> Vec<u8> {
    let (mut text, options) =
        (Vec::new(), PrintOptions { debug_info: true, ..PrintOptions::default() });
    print_op(module, &options, &mut text).expect("writing to memory succeeds");
    ed.erase(module);
    text
}
