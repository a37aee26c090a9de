//! MLIR's own dialects, as far as TensorFlow's passes use them.

pub mod arith;
pub mod cf;
pub mod func;
pub mod quant;
pub mod tensor;

pub use func::Function;

/// Makes these dialects and their syntax known.
pub fn register() {
    let dialects = [
        (&func::DIALECT, &func::SYNTAX),
        (&arith::DIALECT, &arith::SYNTAX),
        (&cf::DIALECT, &cf::SYNTAX),
        (&tensor::DIALECT, &tensor::SYNTAX),
        (&quant::DIALECT, &quant::SYNTAX),
    ];
    for (dialect, syntax) in dialects {
        tfmill_ir::schema::register(dialect);
        tfmill_syntax::register(syntax);
    }
}
