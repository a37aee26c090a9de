//! TensorFlow's dialects.

pub mod tf;
pub mod types;

/// Makes every dialect of this crate known.
pub fn register() {
    tfmill_dialect_standard::register();
    tfmill_ir::schema::register(&types::syntax::DIALECT);
    tfmill_syntax::register(&types::syntax::SYNTAX);
    tfmill_syntax::register(&tf::SYNTAX);
    tf::register();
}
