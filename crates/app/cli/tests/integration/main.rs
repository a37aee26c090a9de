//! The one integration-test binary. Each module gives a list of tests that run the real command.

mod models;
mod snapshots;

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Trial};

fn main() {
    let tests: [Vec<Trial>; _] = [models::tests(), snapshots::tests()];
    libtest_mimic::run(&Arguments::from_args(), tests.into_iter().flatten().collect()).exit();
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

/// The `tfmill` command, in the repository's root.
fn tfmill() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfmill"));
    command.current_dir(repository());
    command
}
