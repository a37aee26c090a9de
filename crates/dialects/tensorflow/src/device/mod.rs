//! The `tf_device` dialect: regions and calls that are placed on devices, or replicated over them.

pub mod attrs;
mod canonical;
pub mod regions;
mod syntax;
mod verify;

pub(crate) use syntax::SYNTAX;
use tfmill_ir::Dialect;
use tfmill_ir::schema::Inlining;

macro_rules! with_body {
    ($row:literal) => {
        concat!($row, " single_block ends_with(tf_device.return)")
    };
}

tfmill_ir::ops! { slot 10;
    Launch "launch" with_body!("<device: str> -> (results*: any) {body: single}");
    Cluster "cluster" with_body!("<policy?: str> -> (results*: any) {body: single}");
    ParallelExecute "parallel_execute" with_body!("-> (execute_outputs*: any) {regions*: single}");
    /// Its operands are `n` for each replicated block argument, then one for each packed one.
    Replicate "replicate" with_body!("(replicated_inputs*: any, packed_inputs*: any)
        <n: i32 & min(2), devices?: dict, operandSegmentSizes: i32_array>
        -> (replicated_outputs*: any) {body: single}");
    Return "return" "(results*: any) terminator return_like";
    LaunchFunc "launch_func" "(operands*: any) <device: str, func: flat_symbol> -> (results*: any)";
    ClusterFunc "cluster_func" "(operands*: any) <func: flat_symbol> -> (results*: any) calls(func)";
    RemoteRun "remote_run" "(callee_args*: any) <host: str, callee: flat_symbol> -> (results*: any)";
    Send "send" "(value: any) <key: str, dst_host: str>";
    Receive "receive" "<key: str, src_host: str> -> (result: any)";
}

pub static DIALECT: Dialect = Dialect {
    name: "tf_device",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[verify::VERIFIERS],
    symbol_verifiers: &[&[(ClusterFunc, verify::has_callee)]],
    canonical_rules: &[canonical::RULES],
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

/// The operands of a `replicate` that its block argument number `index` stands for: one for each
/// replica, or one for all.
pub fn replica_operands(replicate: tfmill_ir::Op, index: usize) -> tfmill_ir::Values {
    let replicas = replicate.int_attr(tfmill_ir::sym!("n")).unwrap_or(1).max(1) as usize;
    let replicated = replicate.operand_group(0);
    match index.checked_sub(replicated.len() / replicas) {
        None => replicated.slice(index * replicas..(index + 1) * replicas),
        Some(packed) => replicate.operand_group(1).slice(packed..=packed),
    }
}
