//! Passes that turn variables into the globals of `ml_program`.

pub mod from_bound_inputs;
pub mod from_variables;
pub mod pipeline;

use tfmill_dialect_interchange::ml_program;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Name, Op, Type, sym};

use crate::cast_all;

/// An `ml_program.global`.
#[derive(Clone, Copy)]
struct Global {
    name: Name,
    ty: Type,
}

impl Global {
    /// Creates it at the insertion point.
    fn declare(
        self,
        ed: &mut Editor,
        source: Op,
        visibility: &str,
        is_mutable: bool,
        value: Option<Attr>,
    ) {
        (ml_program::Global.at(source.loc()).attr(sym!("sym_name"), self.name))
            .attr(sym!("sym_visibility"), visibility)
            .attr(sym!("type"), self.ty)
            .optional_attr(sym!("is_mutable"), is_mutable.then(Attr::unit))
            .optional_attr(sym!("value"), value)
            .create(ed);
    }

    /// Turns a read into a load, or an assignment into a store.
    fn take_over(self, ed: &mut Editor, access: Op) {
        let (loc, symbol) = (access.loc(), Attr::symbol(self.name));
        ed.before(access);
        if access.is(tf::ReadVariableOp) {
            let loaded = ml_program::GlobalLoad
                .at(loc)
                .attr(sym!("global"), symbol)
                .result(self.ty)
                .value(ed);
            let loaded = cast_all(ed, loc, [loaded], [access.ty()]);
            ed.replace_op(access, loaded);
        } else {
            let stored = cast_all(ed, loc, [access.operand(1)], [self.ty]);
            ml_program::GlobalStore
                .at(loc)
                .attr(sym!("global"), symbol)
                .operands(stored)
                .replace(ed, access);
        }
    }
}

fn is_access(op: Op) -> bool {
    matches!(op.kind(), tf::ReadVariableOp | tf::AssignVariableOp)
}
