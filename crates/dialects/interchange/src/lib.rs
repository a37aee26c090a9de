//! The dialects in which other compilers give or take programs: `scf` and `ml_program` for those
//! built on MLIR, and Grappler's `tfg`.

pub mod ml_program;
pub mod scf;
pub mod tfg;

/// Makes every dialect of this crate known.
pub fn register() {
    let dialects = [
        (&ml_program::DIALECT, &ml_program::SYNTAX),
        (&scf::DIALECT, &scf::SYNTAX),
        (&tfg::DIALECT, &tfg::SYNTAX),
    ];
    for (dialect, syntax) in dialects {
        tfmill_ir::schema::register(dialect);
        tfmill_syntax::register(syntax);
    }
}
