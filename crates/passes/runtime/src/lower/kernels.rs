//! The ops that run a kernel: TensorFlow's own, a batch, or a TPU program.

use tfmill_dialect_runtime::{mlrt, tf_mlrt, tf_mlrt_tpu};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, NewOp, Op, OpKind, Result, Type, Value, sym};

use super::body::Body;
use super::node_def;
use crate::op_keys::key_attr;
use crate::tpu_inputs::{constant_operands, is_on_tpu_host};

impl Body<'_> {
    pub fn kernel(&mut self, op: Op) -> Result {
        let operands = self.operands(op);
        let new = match op.kind() {
            tf::TPUCompileMlirAndExecute => tpu_program(op).operands(operands),
            tf::BatchFunction => {
                let kinds = [tf_mlrt::BatchFunction, tf_mlrt::BatchFunctionOnDevice];
                (self.placed(op, kinds, operands, mlrt::future()))
                    .attr(sym!("node_def"), node_def::text(op, None)?)
                    .optional_attr(sym!("f"), op.attr(sym!("f")))
            }
            _ => match op.results().next().and_then(Value::constant) {
                Some(value) => (tf_mlrt::ConstOp.at(op.loc()).result(tf_mlrt::tensor()))
                    .attr(sym!("tensor_proto"), node_def::tensor_bytes(op, value)?),
                None => self.fallback(op, operands)?,
            },
        };
        self.replace(op, &new);
        Ok(())
    }

    fn fallback(&mut self, op: Op, operands: Vec<Value>) -> Result<NewOp> {
        let key = op.int_attr(key_attr()).unwrap_or_else(|| {
            self.module.next_key += 1;
            self.module.next_key - 1
        });
        let (kinds, result) = match is_asynchronous(op.info().short_name()) {
            true => ([tf_mlrt::AsyncExecuteOp, tf_mlrt::AsyncExecuteOpOnDevice], mlrt::future()),
            false => ([tf_mlrt::ExecuteOp, tf_mlrt::ExecuteOpOnDevice], tf_mlrt::tensor()),
        };
        Ok((self.placed(op, kinds, operands, result))
            .attr(sym!("node_def"), node_def::text(op, Some(key))?)
            .attr(sym!("op_key"), Attr::int(key, Type::int(32))))
    }

    /// Of two kinds of op, the second takes a device.
    fn placed(&mut self, op: Op, kinds: [OpKind; 2], operands: Vec<Value>, result: Type) -> NewOp {
        let host = tf_mlrt_tpu::GetTpuHostDevice.at(op.loc()).result(tf_mlrt::device());
        let device = is_on_tpu_host(op).then(|| host.value(self.ed));
        let new =
            kinds[usize::from(device.is_some())].at(op.loc()).operands(device).operands(operands);
        new.results(op.results().map(|_| result))
    }
}

fn tpu_program(op: Op) -> NewOp {
    let int32 = Type::int(32);
    let with_static_shape = op.ints_attr(sym!("operands_with_static_shape")).unwrap_or_default();
    let texts = [sym!("metadata"), sym!("mlir_module"), sym!("producer_name")];
    let new = (tf_mlrt_tpu::CompileAndExecute.at(op.loc()).result(tf_mlrt::tensor()))
        .results(op.results().skip(1).map(|_| mlrt::future()))
        .attr(sym!("constant_operand_indices"), constant_operands(op))
        .attr(sym!("num_operands"), Attr::int(op.operand_group(0).len() as i64, int32))
        .attr(sym!("operands_with_static_shape"), Attr::dense_array(int32, &with_static_shape));
    texts.into_iter().fold(new, |new, name| new.optional_attr(name, op.attr_or_default(name)))
}

/// Whether TensorFlow's kernel for the op returns before its results are ready.
fn is_asynchronous(name: &str) -> bool {
    const FAMILIES: [&str; 7] = [
        "XlaLaunch",
        "CollectiveReduce",
        "CollectiveGather",
        "CollectiveBcast",
        "QueueDequeue",
        "QueueEnqueue",
        "TestAsync",
    ];
    FAMILIES.iter().any(|family| name.starts_with(family))
        || matches!(
            name,
            "Recv"
                | "_Recv"
                | "_HostRecv"
                | "RemoteCall"
                | "TPUPartitionedCall"
                | "MapDefun"
                | "MutexLock"
                | "Batch"
                | "Unbatch"
                | "UnbatchGrad"
                | "IfrtCall"
        )
}
