//! The read-only handles: ops hold regions, which hold blocks, which hold ops.

/// Declares a `Copy` id into one of the record tables.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $record:ident, $table:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline(always)]
            pub(crate) fn from_link(id: u32) -> Option<Self> {
                std::num::NonZeroU32::new(id).map(Self)
            }

            #[inline(always)]
            pub(crate) fn from_id(id: u32) -> Self {
                Self::from_link(id).expect(concat!("a live ", stringify!($name)))
            }

            /// A small number for indexing side tables. It varies between runs.
            #[inline(always)]
            pub fn id(self) -> u32 {
                self.0.get()
            }

            #[inline(always)]
            pub(crate) fn record(self) -> &'static crate::store::records::$record {
                crate::store::records::$table.get(self.0.get())
            }
        }
    };
}

mod block;
mod op;
mod order;
mod value;
mod walk;

pub use block::{Block, Region};
pub use op::Op;
pub use value::{Use, Uses, Value, Values};
pub use walk::Walk;
