//! Passes that turn a function's variables into its arguments and results.

pub mod resources_to_args;
pub mod var_handles_to_args;

use tfmill_dialect_standard::Function;
use tfmill_ir::{Block, Result};

fn only_block(function: Function) -> Result<Block> {
    function.region(0).only_block().ok_or_else(|| {
        let (name, count) = (function.name(), function.region(0).blocks().count());
        function.bare_error(format_args!("expects function '{name}' to have 1 block, got {count}"))
    })
}
