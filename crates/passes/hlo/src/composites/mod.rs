//! Passes that make `composite` ops, and that replace them with the kernels that they stand for.

pub mod from_custom_calls;
pub mod from_marks;
pub mod high_level_ops;
pub mod to_builtins;
pub mod to_custom_ops;

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_ir::{Attr, Dict, Loc, NewOp, Op, sym};

fn name_of(composite: Op) -> &'static str {
    composite.str_attr(sym!("name")).unwrap_or_default()
}

fn attributes_of(composite: Op) -> Dict {
    composite.attr(sym!("composite_attributes")).and_then(Attr::as_dict).unwrap_or_default()
}

fn composite(loc: Loc, name: &str, attributes: Dict, decomposition: Attr) -> NewOp {
    (hlo::Composite.at(loc).attr(sym!("name"), Attr::string(name)))
        .attr(sym!("decomposition"), decomposition)
        .optional_attr(
            sym!("composite_attributes"),
            (!attributes.is_empty()).then(|| attributes.as_attr()),
        )
}
