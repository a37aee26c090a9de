//! `vhlo` as a dialect in memory, which is how TensorFlow Lite's tools show it.
//!
//! Its ops have only the generic syntax, and are not checked. They take builtin types, so they mix
//! freely with the ops of other dialects.

mod attrs;

use std::sync::LazyLock;

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Attr, Dialect, Dict, Editor, Loc, Name, NewOp, Op, OpKind, Type, sym};

use crate::ops::{OPS, VersionedOp};

const SLOT: u8 = 40;

static DIALECT: LazyLock<Dialect> = LazyLock::new(|| Dialect {
    name: "vhlo",
    slot: SLOT,
    rows: Vec::leak(OPS.iter().map(|op| (op.name, &*row(op).leak())).collect()),
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
});

fn row(op: &VersionedOp) -> String {
    let attrs: Vec<String> = op.attr_names().map(|name| format!("{name}: any")).collect();
    let attrs = if attrs.is_empty() { String::new() } else { format!("<{}>", attrs.join(", ")) };
    let rest = match op.base_name() {
        "return" => "terminator",
        "rng_bit_generator" => "-> (output_state: any, output: any) named_results",
        _ => "-> (results*: any) {regions*: single}",
    };
    format!("(operands*: any) {attrs} {rest}")
}

/// Makes the dialect known.
pub fn register() {
    tfmill_ir::schema::register(&DIALECT);
    tfmill_syntax::register(&attrs::SYNTAX);
}

impl VersionedOp {
    /// The row of a `vhlo` op.
    pub fn behind(op: Op) -> Option<&'static Self> {
        OPS.get(op.kind().id().checked_sub(OpKind::of_row(SLOT, 0).id())? as usize)
    }

    /// A `vhlo` op, from attributes in their builtin and `stablehlo` forms.
    pub fn at(&self, loc: Loc, plain: Dict) -> NewOp {
        let row = OPS.iter().position(|other| other.name == self.name).unwrap_or_default();
        let versioned =
            plain.iter().map(|(name, value)| (name, attrs::versioned_entry(name, value)));
        OpKind::of_row(SLOT, row as u32).at(loc).attrs(Dict::new(versioned))
    }
}

/// The attributes of a `vhlo` op in their builtin and `stablehlo` forms.
pub fn plain_attrs(op: Op) -> Dict {
    Dict::new(op.attrs().iter().map(|(name, value)| (name, attrs::plain(value))))
}

fn replace(ed: &mut Editor, old: Op, new: NewOp) {
    let new = new.operands(old.operands()).results(old.results().types());
    let new = new.empty_regions(old.region_count()).create(ed.before(old));
    old.regions().zip(new.regions()).for_each(|(from, to)| ed.move_blocks(from, to));
    ed.replace_op(old, new.results());
}

/// Gives each `stablehlo` op under `root` the oldest version that can say what it does.
pub fn to_versioned(ed: &mut Editor, root: Op) -> tfmill_ir::Result {
    for op in root.walk_post_order().filter(|op| op.dialect_name() == "stablehlo") {
        let (version, mut stored) =
            VersionedOp::of(op).ok_or_else(|| op.error("has no vhlo form"))?;
        if op.is(hlo::Composite) && !op.has_attr(sym!("version")) {
            stored = stored.with(sym!("version"), 0i64);
        }
        replace(ed, op, version.at(op.loc(), stored));
    }
    Ok(())
}

pub fn to_stable(ed: &mut Editor, root: Op) -> tfmill_ir::Result {
    for op in root.walk_post_order() {
        let Some(version) = VersionedOp::behind(op) else { continue };
        let kind = version.kind(false).ok_or_else(|| op.error("has no stablehlo form"))?;
        let narrowed = |(name, value): (Name, Attr)| {
            let default = kind.info().attr_spec(name).and_then(|spec| spec.default?.ty());
            let narrow = value.as_int().filter(|_| default == Some(Type::i32()));
            (name, narrow.map_or(value, |number| Attr::int(number, Type::i32())))
        };
        let stored = Dict::new(plain_attrs(op).iter().map(narrowed));
        replace(ed, op, kind.at(op.loc()).attrs(version.restore(kind, stored)));
    }
    Ok(())
}
