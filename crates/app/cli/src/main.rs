//! The `tfmill` binary.

use std::process::ExitCode;

/// Its huge pages save most of the page faults, which are a fifth of the time on large inputs.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args_os());
    #[cfg(target_os = "linux")]
    if has_only_small_inputs(&arguments) {
        // They would add a third to the memory, and a virtual machine is slow to hand them out.
        _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    tfmill_cli::main(&arguments).into()
}

/// A guess, from the arguments that name a file or a SavedModel. It affects only speed.
#[cfg(target_os = "linux")]
fn has_only_small_inputs(arguments: &[std::ffi::OsString]) -> bool {
    const SMALL_BYTES: u64 = 64 << 20;
    let inputs = arguments.windows(2).filter(|pair| pair[0] != "-o").map(|pair| &pair[1]);
    let parts = inputs.map(std::path::PathBuf::from).flat_map(|path| {
        let shards = path.join("variables").read_dir().into_iter().flatten().flatten();
        shards.map(|shard| shard.path()).chain([path.join("saved_model.pb"), path])
    });
    let files = parts.filter_map(|path| path.metadata().ok()).filter(|file| file.is_file());
    (1..SMALL_BYTES).contains(&files.map(|file| file.len()).sum())
}
