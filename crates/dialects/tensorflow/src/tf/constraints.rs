//! The type and attribute constraints that `tf` rows name.

use tfmill_ir::schema::{AttrConstraint, TypeConstraint};

pub fn type_constraint(_: &str) -> Option<TypeConstraint> {
    None
}

pub fn attr_constraint(_: &str) -> Option<AttrConstraint> {
    None
}
