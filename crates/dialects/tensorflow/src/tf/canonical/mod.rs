//! The rewrites of `-canonicalize`, by op family.
//!
//! A new op inherits the device, and the attributes that start with `_`, of the op it replaces.

mod arithmetic;
mod comparisons;
mod conditionals;
mod hoisting;
mod loops;
mod resources;
mod shapes;
mod versions;

use tfmill_ir::{Attr, Dict, Editor, Loc, Name, NewOp, Op, OpInfo, OpKind, Rule, Type, Value, sym};

use crate::tf;

pub(super) static RULES: &[&[Rule]] = &[
    arithmetic::RULES,
    comparisons::RULES,
    conditionals::RULES,
    hoisting::RULES,
    loops::RULES,
    resources::RULES,
    shapes::RULES,
    versions::RULES,
];

pub(super) fn attach_trait_rules(info: &mut OpInfo) {
    if info.has_tag("broadcasts") {
        info.canonical_rules.push(tfmill_ir::rule(info.kind, shapes::broadcast_in_place_of_tile));
    }
}

/// The attributes that an op made in place of `op` should keep.
pub fn inherited_attrs(op: Op) -> Dict {
    op.attrs().filtered(|name, _| name == sym!("device") || name.starts_with('_'))
}

/// Starts an op that takes the place of `old`.
fn successor(kind: OpKind, old: Op) -> NewOp {
    kind.at(old.loc()).attrs(inherited_attrs(old))
}

/// Starts an op that takes the place of `old` and of `inner`, which feeds it.
fn fusion(kind: OpKind, old: Op, inner: Op) -> NewOp {
    kind.at(Loc::fused([old.loc(), inner.loc()])).attrs(inherited_attrs(old))
}

/// Gives `new` the value that `old` has for each of its attributes, defaults spelled out.
fn with_attrs_of(new: NewOp, old: Op) -> NewOp {
    let names = new.kind.info().attrs.iter().map(|spec| spec.name);
    let spelled = |name: Name| {
        let own_default = || new.kind.info().attr_spec(name)?.default;
        Some((name, old.attr_or_default(name).or_else(own_default)?))
    };
    let attrs = Dict::new(names.filter_map(spelled));
    new.attrs(attrs)
}

/// Ends a pattern: `new` replaces `old`.
fn finish(ed: &mut Editor, old: Op, new: NewOp) -> Option<()> {
    new.replace(ed, old);
    Some(())
}

fn scalar_i32(ed: &mut Editor, loc: Loc, value: i32) -> Value {
    tf::constant(ed, loc, Attr::from(value))
}

/// Whether the users of `value` would take one of type `ty`. TensorFlow's own ops take any
/// compatible type, but a function must return what it declares.
pub(super) fn accepts_type(value: Value, ty: Type) -> bool {
    value.ty() == ty || value.users().all(|user| user.dialect_name().starts_with("tf"))
}

/// `new`, or a cast of it if the users of `old` would not take its type.
fn standing_for(ed: &mut Editor, old: Value, new: Value) -> Value {
    if accepts_type(old, new.ty()) { new } else { tf::cast(ed, old.loc(), new, old.ty()) }
}

/// Ends a pattern: `values`, whose types may differ from its results', replace `old`.
fn replace_loosely(ed: &mut Editor, old: Op, values: &[Value]) -> Option<()> {
    ed.before(old);
    let pairs = old.results().zip(values);
    let values: Vec<Value> = pairs.map(|(result, &new)| standing_for(ed, result, new)).collect();
    ed.replace_op(old, values);
    Some(())
}
