//! Stacks, tensor lists and tensor arrays become buffers: tensors of a static shape, with one
//! element in each row.
//!
//! The three passes start at `@main` and share the walk, which carries each buffer and its
//! companions through calls and control flow.

mod buffer;
mod callees;
mod element_shape;
pub mod stacks;
pub mod tensor_arrays;
pub mod tensor_lists;
mod walk;

use tfmill_dialect_standard::Function;
use tfmill_ir::{Name, Op, Result, SmallVec, Value, sym};
use walk::Decomposer;

/// What differs between the kinds of collection.
struct Kind {
    /// Ends the name of a function that had to be copied.
    suffix: &'static str,
    /// Whether a collection is a value, which changes when returned, or a handle, which does not.
    is_value: bool,
    /// Whether a public callee becomes private even if it keeps its signature.
    hides_callees: bool,
    /// Rewrites an op that is neither a call nor control flow, if it is one of this kind's.
    rewrite: fn(&mut Decomposer<'_>, Op) -> Result,
    /// The companions that functions need with their argument at this index.
    companions_for_call: fn(&mut Decomposer<'_>, Op, Value, &[Function], usize) -> Companions,
}

/// Values that go wherever a buffer goes: its size, or its gradients by their source.
type Companions = SmallVec<[(Name, Value); 1]>;

/// What is known of a value that stands for a collection.
#[derive(Clone, Default)]
struct Collection {
    companions: Companions,
    mode: Mode,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Mode {
    #[default]
    Plain,
    /// A list that can be neither pushed to nor popped.
    FixedSize,
    /// A gradient array, in which a write adds to the element.
    Accumulating,
}

impl Collection {
    fn sized(size: Value, mode: Mode) -> Self {
        Self { companions: [(sym!("size"), size)].into(), mode }
    }

    fn size(&self) -> Value {
        self.companions[0].1
    }
}

fn all_companions(
    decomposer: &mut Decomposer<'_>,
    _call: Op,
    buffer: Value,
    _functions: &[Function],
    _index: usize,
) -> Companions {
    decomposer.collections[&buffer].companions.clone()
}
