//! Passes that change nothing, and print an analysis as remarks.

pub mod aliases;
pub mod side_effects;
pub mod written;

/// `1, 2` or `1,2`.
fn list(numbers: impl Iterator<Item = usize>, separator: &str) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(separator)
}
