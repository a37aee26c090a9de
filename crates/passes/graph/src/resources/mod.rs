//! Passes over variables and other resources.

pub mod hoist_reads;
pub mod readonly_references;
