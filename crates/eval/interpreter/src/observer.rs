//! Watching a call, to calibrate a model or to find a wrong layer.

use tfmill_ir::{Tensor, Value};

/// Where a value came from. It stays the same through calls, loops, variables and identities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It was just computed, or it was there when the model was loaded.
    Fresh,
    Input(usize),
    /// An earlier call left it in a variable.
    State,
    /// What [`Observer::computed`] numbered it.
    Step(usize),
}

pub trait Observer {
    /// A result or an argument holds this tensor.
    fn holds(&mut self, _value: Value, _tensor: &Tensor) {}

    /// An op has made something new from its operands. It need not be a tensor.
    fn computed(&mut self, _result: Value, _tensor: Option<&Tensor>, _from: &[Origin]) -> usize {
        0
    }

    /// Indices are about to pick from this many rows.
    fn looks_up(&mut self, _indices: Origin, _rows: i64) {}
}

impl Observer for () {}
