//! The HLO dialects: `stablehlo`, its twin `mhlo`, `chlo` above them, and some of `shape`.
//!
//! Code that takes both twins matches on [`stable_kind`], and makes ops through a [`Family`].

#[macro_use]
#[rustfmt::skip]
mod rows;

pub mod attrs;
mod canonical;
pub mod chlo;
pub mod dimensions;
mod family;
mod fold;
pub mod infer;
pub mod mhlo;
pub mod recognize;
mod refine;
pub mod shape;
pub mod stablehlo;
mod syntax;
mod verify;

pub use family::{Family, only_op, stable_kind};
pub use refine::refine_shapes;
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Dialect, OpInfo, sym};

/// What the twins have in common.
const SHARED: Dialect = Dialect {
    attr_constraint: attrs::constraint,
    configure,
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

fn configure(info: &mut OpInfo) {
    info.verifiers.push(verify::shapes);
    info.region_verifiers.push(verify::regions);
    if info.dialect_name == "stablehlo" {
        info.traits.remove(tfmill_ir::Traits::COMMUTATIVE);
    }
    if info.short_name() == "custom_call" {
        info.effects_hook = Some(|op| (!op.flag(sym!("has_side_effect"))).then(Default::default));
    }
}

/// Makes every dialect of this crate known.
pub fn register() {
    tfmill_dialect_standard::register();
    for dialect in [&stablehlo::DIALECT, &mhlo::DIALECT, &chlo::DIALECT, &shape::DIALECT] {
        tfmill_ir::schema::register(dialect);
    }
    syntax::ALL.iter().for_each(tfmill_syntax::register);
}
