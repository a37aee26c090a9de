//! The table of XLA's kernels.

use std::sync::LazyLock;

use tfmill_ir::HashMap;

static ROWS: LazyLock<HashMap<&'static str, &'static str>> = LazyLock::new(|| {
    let lines = include_str!("xla_kernels.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split_once(' ').unwrap_or((line, ""))).collect()
});

/// What `xla_kernels.txt` says of the op called `name`, if XLA has a kernel for it.
pub fn xla_kernel_row(name: &str) -> Option<&'static str> {
    ROWS.get(name).copied()
}
