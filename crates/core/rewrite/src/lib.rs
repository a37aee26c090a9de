//! Passes, pipelines, and the drivers that apply patterns. It knows no dialect.

mod constants;
mod conversion;
mod fold;
mod greedy;
mod manager;
pub mod outlining;
mod pass;
mod regions;
mod rules;

pub use constants::{ConstantPool, hoisting_block};
pub use conversion::{Legality, convert_fully, convert_partially};
pub use fold::{create_or_fold, fold, try_fold};
pub use greedy::{Greedy, apply_greedily, apply_to_ops};
pub use manager::{Pipeline, PipelineError, Registry, RunOptions, Timings, nearest};
pub use pass::{Analysis, Pass, PassContext, PassOption};
pub use regions::{simplify_regions, successor_operands};
pub use rules::RuleSet;
