//! The `tfmill` binary.

use std::process::ExitCode;

/// Its huge pages save most of the page faults, which are a fifth of the time on large inputs.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    tfmill_cli::main(&Vec::from_iter(std::env::args_os())).into()
}
