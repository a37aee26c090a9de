//! The `tf_mlrt_tpu` dialect: TPU programs in MLRT.

use tfmill_ir::schema::Inlining;
use tfmill_ir::{Dialect, OpKind};
use tfmill_syntax::DialectSyntax;

use crate::format::{self, Format, Piece};
use crate::tf_mlrt;

tfmill_ir::ops! { slot 26;
    /// The CPU device whose memory a TPU reads without a copy.
    GetTpuHostDevice "get_tpu_host_device" "-> (device: device)";
    /// Takes `num_operands` arguments, then a shape for each of `operands_with_static_shape`.
    CompileAndExecute "compile_and_execute" "(operands_and_static_shapes*: value)
        <constant_operand_indices: i32_array, metadata: str, mlir_module: str, num_operands: i32,
        operands_with_static_shape: i32_array, producer_name: str>
        -> (rendezvous_key_base: value, results*: future) named_results";
}

pub(crate) static DIALECT: Dialect = Dialect {
    name: "tf_mlrt_tpu",
    slot: SLOT,
    rows: ROWS,
    type_constraint: tf_mlrt::type_constraint,
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub(crate) static SYNTAX: DialectSyntax =
    DialectSyntax { dialect: "tf_mlrt_tpu", op: format::syntax, ..DialectSyntax::DEFAULT };

pub(crate) fn format(kind: OpKind) -> Option<Format> {
    Some(match kind {
        GetTpuHostDevice => &[Piece::Attrs, Piece::Result(tf_mlrt::device)],
        CompileAndExecute => &[Piece::Call],
        _ => return None,
    })
}
