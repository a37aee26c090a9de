//! The `tf_mlrt` dialect: TensorFlow's kernels and tensors in MLRT. The ops whose names start with
//! `tf_` are the forms that others take while the program still has tensor types.

use tfmill_ir::schema::{Inlining, TypeConstraint};
use tfmill_ir::{Dialect, OpKind, Parametric, Type};
use tfmill_syntax::DialectSyntax;

use crate::format::{self, Format, Piece};
use crate::mlrt::{self, future, promise};

tfmill_ir::ops! { slot 25;
    /// Runs the kernel of a `NodeDef`, given as text. The key is its place in the kernel cache.
    ExecuteOp "executeop" "(args*: value) <node_def: str, op_key: i32> -> (results*: value)";
    ExecuteOpOnDevice "executeop.device" "(device: device, args*: value) <node_def: str, op_key: i32>
        -> (results*: value)";
    AsyncExecuteOp "async_executeop" "(args*: value) <node_def: str, op_key: i32> -> (results*: future)";
    AsyncExecuteOpOnDevice "async_executeop.device" "(device: device, args*: value)
        <node_def: str, op_key: i32> -> (results*: future)";
    ConstOp "constop" "<tensor_proto: str> -> (result: value)";
    BatchFunction "batch_function" "(args*: value) <f: symbol, node_def: str> -> (results*: future)";
    BatchFunctionOnDevice "batch_function.device" "(device: device, args*: value)
        <f: symbol, node_def: str> -> (results*: future)";
    MapFn "map_fn" "(args*: value) <body_fn: flat_symbol, num_tensor_list_or_flow_in: i32> -> (results*: value)";
    SetResource "set_resource" "(arg: value) <index: i64>";
    GetResource "get_resource" "<indices: i64s> -> (results*: value)";
    Predicate "predicate" "(arg: value) -> (result: i1)";
    TensorToInt32 "tensor_to_int32" "(arg: value) -> (result: int32)";
    AllocateFutures "allocate_futures" "<num_futures: i32, resultSegmentSizes: i32_array>
        -> (promises*: promise, futures*: future) named_results";
    Await "await" "(future: future) -> (result: value)";
    AwaitAll "await_all" "(futures*: future) -> (results*: value)";
    /// A promise, and then a return without results.
    PromiseReturn "promise_return" "(promise: promise, tensor: value) terminator";
    /// A loop whose rounds overlap. The last `invariant_size` operands do not change.
    AsyncWhile "async_while" "(cond: value, args*: value) <body_fn: flat_symbol, invariant_size: i32>
        -> (results*: future)";
    Promise "promise" "(promise: promise, tensor: value)";
    PromiseFuture "promise_future" "(promise: promise, future: future)";
    IfrtLoadVariable "ifrt_load_variable" "(variable: value) <used_by_host?: bool = false>
        -> (array_key: value, tensor_future: future)";
    IfrtRestoreVariable "ifrt_restore_variable" "(prefix: value, tensor_names: value,
        shape_and_slices: value, var_handles*: value) <restored_dtypes: types, truncate_in_cast: any>";

    TfAwait "tf_await" "(future: future) -> (result: tensor)";
    TfPromise "tf_promise" "(promise: promise, tensor: tensor)";
    TfAsyncWhile "tf_async_while" "(cond: tensor, args*: tensor) <body_fn: flat_symbol, invariant_size: i32>
        -> (results*: future)";
    TfMapFn "tf_map_fn" "(max_iterations: tensor, tensor_list_or_flow_in*: tensor, invariant_args*: tensor)
        <body_fn: flat_symbol, num_tensor_list_or_flow_in: i32, operandSegmentSizes: i32_array>
        -> (result*: tensor)";
    TfIfrtLoadVariable "tf_ifrt_load_variable" "(variable: tensor) <used_by_host?: bool = false>
        -> (array_key: tensor, tensor_future: future) named_results";
}

static TENSOR: Parametric = Parametric::simple("tf_mlrt", "tensor");
static DEVICE: Parametric = Parametric::simple("tf_mlrt", "device");

/// A tensor of any shape and element type.
pub fn tensor() -> Type {
    Type::dialect(&TENSOR, &[])
}

pub fn device() -> Type {
    Type::dialect(&DEVICE, &[])
}

pub(crate) static DIALECT: Dialect = Dialect {
    name: "tf_mlrt",
    slot: SLOT,
    rows: ROWS,
    type_constraint,
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub(crate) static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "tf_mlrt",
    op: format::syntax,
    parse_type: |_, mnemonic| {
        let def = [&TENSOR, &DEVICE].into_iter().find(|def| def.mnemonic == mnemonic);
        Ok(def.map(|def| Type::dialect(def, &[])))
    },
    ..DialectSyntax::DEFAULT
};

pub(crate) fn type_constraint(name: &str) -> Option<TypeConstraint> {
    match name {
        "value" => Some(TypeConstraint::new("!tf_mlrt.tensor", |ty| ty == tensor())),
        "device" => Some(TypeConstraint::new(name, |ty| ty == device())),
        _ => mlrt::type_constraint(name),
    }
}

pub(crate) fn format(kind: OpKind) -> Option<Format> {
    use Piece::*;
    Some(match kind {
        ExecuteOp | AsyncExecuteOp | BatchFunction | MapFn => &[Call],
        ExecuteOpOnDevice | AsyncExecuteOpOnDevice | BatchFunctionOnDevice => &[Device, Call],
        ConstOp => &[Attrs, Result(tensor)],
        SetResource => &[Operand(tensor), Attrs],
        GetResource => &[Attrs, ResultTypes],
        Predicate => &[Operand(tensor), Attrs, Result(|| Type::int(1))],
        TensorToInt32 => &[Operand(tensor), Attrs, Result(|| Type::int(32))],
        Await => &[Operand(future), Attrs, Result(tensor)],
        AwaitAll => &[Operands(future), Attrs, ResultTypes],
        AsyncWhile | TfAsyncWhile => &[Symbol("body_fn"), Call],
        TfMapFn => &[Segments("num_tensor_list_or_flow_in"), Call],
        Promise | PromiseReturn => &[Operand(promise), Operand(tensor), Attrs],
        PromiseFuture => &[Operand(promise), Operand(future), Attrs],
        _ => return None,
    })
}
