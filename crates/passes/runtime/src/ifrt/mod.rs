//! Passes for serving through IFRT, which compiles TPU programs when they are first called and
//! keeps their variables on the devices.

pub mod await_variables;
pub mod calls;
pub mod device_cleanup;
pub mod host_allocator;
pub mod identities;
pub mod load_variables;
pub mod restore_variables;
pub mod restores;

use tfmill_ir::{Name, sym};

/// The attribute of a `tf.IfrtCall` that lists the operands which are the keys of variables.
fn variable_indices() -> Name {
    sym!("variable_arg_indices")
}
