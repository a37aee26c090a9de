//! FlatBuffers as a tree of [`Table`]s, whose layout comes from the schema's rows.

mod print;
mod read;
pub mod schema;
mod table;
mod write;

pub use print::print;
pub use read::{read_root, read_unmarked, read_verbatim};
pub use table::{Field, Table};
pub use write::Encoded;

const FILE_IDENTIFIER: &[u8; 4] = b"TFL3";
