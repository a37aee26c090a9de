//! What passes need to know about resources and side effects.
//!
//! Each analysis covers a module, since a function's answer depends on its callees. Get one with
//! `cx.analysis::<SideEffects>(module)`, which keeps it until the IR changes.

mod aliases;
mod call_order;
pub mod handle_flow;
mod identity;
mod references;
mod side_effects;
mod written;
mod xla_kernels;

pub use aliases::{ResourceAliases, ResourceId};
pub use call_order::callees_first;
pub use identity::ResourceIdentity;
pub use references::{reachable, referenced};
pub use side_effects::{SideEffects, parallel_ids};
pub use written::WrittenResources;
pub use xla_kernels::xla_kernel_row;
