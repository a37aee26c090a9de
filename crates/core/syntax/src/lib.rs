//! MLIR text: parsed and printed byte for byte as upstream does.
//!
//! The generic form of ops and the builtin types and attributes live here. A dialect adds its own
//! forms by registering a [`DialectSyntax`].

mod builtin;
mod hooks;
mod parse;
mod print;
mod resources;

pub use hooks::{DialectSyntax, OpSyntax, register};
pub use parse::{Argument, Operand, ParseOptions, Parser, parse_attr, parse_module, parse_type};
pub use print::{PrintOptions, Printer, RegionStyle, print_op, to_text};
pub use resources::inline_resources;

/// The attribute under which an unregistered op keeps what it was given in `<{...}>`.
const PROPERTIES: &str = "<properties>";
