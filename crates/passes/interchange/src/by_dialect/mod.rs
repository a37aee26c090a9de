//! Passes that divide a program of several dialects among the compilers for each.

pub mod group;
pub mod order;
