//! TensorFlow's dialects.

pub mod device;
pub mod executor;
mod interface;
pub mod saved_model;
pub mod tf;
pub mod types;

pub use interface::Interface;

/// Makes every dialect of this crate known.
pub fn register() {
    tfmill_dialect_standard::register();
    for dialect in
        [&types::syntax::DIALECT, &executor::DIALECT, &device::DIALECT, &saved_model::DIALECT]
    {
        tfmill_ir::schema::register(dialect);
    }
    for syntax in [&types::syntax::SYNTAX, &tf::SYNTAX, &executor::SYNTAX, &device::SYNTAX] {
        tfmill_syntax::register(syntax);
    }
    tf::register();
}
