//! Passes that need the values of variables, which come from outside the module.
//!
//! Each is a function of a [`VariableStore`]. The named passes run them over a fake store, for tests.

pub mod freeze;
pub mod initialize;
pub mod lift_arguments;
pub mod mark_initialized;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Type, sym};

/// Where the values of variables come from, such as a checkpoint.
pub trait VariableStore {
    /// The value of the variable with this shared name, if it has one.
    fn value(&self, name: &str) -> Option<Attr>;
}

/// The variables that TensorFlow's tests of these passes assume.
struct FakeStore;

impl VariableStore for FakeStore {
    fn value(&self, name: &str) -> Option<Attr> {
        let shape: &[i64] = match name {
            "dense/kernel" => &[100, 50],
            "dense/bias" => &[50],
            "var1" | "var2" => &[0],
            _ => return None,
        };
        Attr::splat(Type::tensor(shape, Type::f32()), 0.0)
    }
}

fn handles_in(root: Op) -> impl Iterator<Item = Op> {
    root.walk().filter(|op| op.is(tf::VarHandleOp))
}

fn shared_name(handle: Op) -> &'static str {
    handle.str_attr(sym!("shared_name")).unwrap_or_default()
}
