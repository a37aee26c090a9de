//! Lowers `tf` ops to MLRT. Every tensor type becomes `!tf_mlrt.tensor`.
//!
//! `%y = "tf.Abs"(%x) {__op_key = 3}` becomes
//! `%y = tf_mlrt.executeop(%x) {node_def = "name: \22Abs_3\22 op: \22Abs\22 ..", op_key = 3}`.
//!
//! An asynchronous kernel gives futures. Each is awaited where its tensor is first needed, or else
//! before the function returns. One that is only handed to `mlrt.async` is awaited by the callee.

mod body;
mod control_flow;
mod kernels;
mod node_def;

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::Function;
use tfmill_ir::{HashMap, HashSet, Name, Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::op_keys::key_attr;

pub const PASS: Pass = Pass::on_module("tf-to-mlrt", "Lowers TensorFlow ops to MLRT.", run);

#[derive(Default)]
struct Lowering {
    /// The functions that one `mlrt.async` refers to and nothing else, so that it may choose their
    /// argument types.
    streams: HashSet<Function>,
    /// Functions that are still to be lowered, with their new argument types.
    pending: Vec<(Function, Vec<Type>)>,
    /// The functions made for loops: by condition, and by body and condition.
    predicates: HashMap<Name, Function>,
    bodies: HashMap<(Name, Name), Function>,
    /// For an op that has no key.
    next_key: i64,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let users = module.symbol_users();
    let is_stream = |function: &Function| match users.get(&function.name()).map(Vec::as_slice) {
        Some([user]) => user.is(mlrt::Async) && !function.contains(*user),
        _ => false,
    };
    let functions: Vec<Function> = Function::all_in(module).collect();
    let keys =
        module.walk().filter_map(|op| op.int_attr(key_attr()).or(op.int_attr(sym!("op_key"))));
    let mut lowering = Lowering {
        streams: functions.iter().copied().filter(is_stream).collect(),
        next_key: keys.max().map_or(0, |key| key.saturating_add(1)),
        ..Lowering::default()
    };
    // Streams wait for their callers. Any that remain afterwards only start each other.
    let (streams, others): (Vec<_>, Vec<_>) =
        functions.iter().partition(|f| lowering.streams.contains(f));
    for (function, is_stream) in
        others.into_iter().map(|f| (f, false)).chain(streams.into_iter().map(|f| (f, true)))
    {
        if !is_stream || lowering.streams.remove(&function) {
            lowering.pending.push((function, lowered_types(function.inputs())));
        }
        while let Some((function, inputs)) = lowering.pending.pop() {
            body::lower(cx, &mut lowering, function, &inputs)?;
        }
    }
    Ok(())
}

fn lowered_type(ty: Type) -> Type {
    if ty.is_tensor() { tf_mlrt::tensor() } else { ty }
}

fn lowered_types(types: &[Type]) -> Vec<Type> {
    types.iter().copied().map(lowered_type).collect()
}
