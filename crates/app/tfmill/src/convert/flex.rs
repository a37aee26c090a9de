//! Flex ops: TensorFlow's own kernels, which an app links in beside the runtime.

use tfmill_dialect_tensorflow::tf::registry::OpDef;
use tfmill_dialect_tensorflow::types;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, Op, Value, sym};
use tfmill_model_tensorflow::export_node;
use tfmill_wire::protobuf;

use crate::Result;

pub(super) const PREFIX: &str = "Flex";

/// A Flex op cannot call a function, take a reference, or use a handle of the runtime's.
pub(super) fn is_possible(op: Op) -> bool {
    let is_foreign = |x: Value| {
        let is_builtin =
            x.def().is_some_and(|source| matches!(source.kind(), tfl::Hashtable | tfl::VarHandle));
        is_builtin || types::is_ref(x.ty())
    };
    OpDef::of(op.kind()).is_some_and(|def| !def.attrs.iter().any(|attr| attr.kind.contains("func")))
        && !op.operands().chain(op.results()).any(is_foreign)
}

pub(super) fn wrap(ed: &mut Editor, op: Op) -> Result {
    let mut node = export_node(op)?;
    node.name = node.op.clone();
    node.input = vec![Default::default(); op.operand_count()];
    let options = string_pair([node.op.as_bytes(), &protobuf::encode(&node).to_vec()]);
    (tfl::Custom.at(op.loc()).operands(op.operands()))
        .attr(sym!("custom_code"), Attr::string(format!("{PREFIX}{}", node.op)))
        .attr(sym!("custom_option"), attrs::const_bytes(&options))
        .replace(ed, op);
    Ok(())
}

/// A FlexBuffer whose root is a vector of two strings, with sizes and offsets of 32 bits.
fn string_pair(strings: [&[u8]; 2]) -> Vec<u8> {
    const STRING: u8 = 5 << 2 | 2;
    const VECTOR: u8 = 10 << 2 | 2;
    let word = |number: usize| (number as u32).to_le_bytes();
    let mut out = Vec::new();
    let starts = strings.map(|string| {
        out.extend(word(string.len()));
        let start = out.len();
        out.extend_from_slice(string);
        out.resize((out.len() + 1).next_multiple_of(4), 0);
        start
    });
    out.extend(word(starts.len()));
    let vector = out.len();
    for start in starts {
        out.extend(word(out.len() - start));
    }
    out.extend([STRING; 2]);
    out.extend([(out.len() - vector) as u8, VECTOR, 1]);
    out
}
