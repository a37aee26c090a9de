//! The HLO dialects.

pub mod mhlo;

/// Makes every dialect of this crate known.
pub fn register() {
    tfmill_ir::schema::register(&mhlo::DIALECT);
    tfmill_syntax::register(&mhlo::SYNTAX);
}
