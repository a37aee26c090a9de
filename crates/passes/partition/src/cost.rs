//! Estimates of running time, in units of one float operation on the CPU. They come from counting
//! operations and elements, not from measuring a device. A dynamic dimension counts as 1.

use tfmill_dialect_standard::{Function, quant};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Op, Result, Type, Value};
use tfmill_rewrite::{Pass, PassContext};

use crate::Device;
use crate::target::{Precision, Target, cost_attr, interface_attr, is_work};

pub const OF_OPS: Pass =
    Pass::on_functions("tfl-get-op-cost", "Gives each op that has a device a `tac.cost`.", of_ops);

pub const OF_SUBGRAPHS: Pass =
    Pass::on_module("tfl-compute-cost", "Gives each subgraph function a `tac.cost`.", of_subgraphs);

const QUANTIZED_SHARE: f64 = 0.3f32 as f64;
const COST_PER_TRANSFER: f64 = 10.0;
const COST_PER_BYTE: f64 = 1.0;

fn of_ops(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk().filter(|&op| is_work(op)) {
        if let Some(target) = Target::of(op) {
            cx.set_attr(op, cost_attr(), as_attr(of_op(op, target.known_device(op)?)));
        }
    }
    Ok(())
}

fn of_subgraphs(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in Function::all_in(module).filter(|f| f.has_attr(interface_attr())) {
        let target = Target::of(*function).ok_or_else(|| function.error("has no 'tac.device'"))?;
        let device = target.known_device(*function)?;
        let total = function
            .walk()
            .filter(|&op| is_work(op))
            .map(|op| of_op(op, device))
            .fold(0.0, |a, b| a + b);
        cx.set_attr(*function, cost_attr(), as_attr(total));
    }
    Ok(())
}

pub fn as_attr(cost: f64) -> Attr {
    Attr::float(f64::from(cost as f32), Type::f32())
}

pub fn of_op(op: Op, device: Device) -> f64 {
    // An accelerator behind NNAPI compiles the whole subgraph, and plans copies away.
    let (per_operation, per_copy) = match device {
        Device::Cpu => (1.0, 0.5),
        Device::Gpu => (0.2, 0.2),
        Device::Nnapi => (0.2, 0.0),
    };
    let written: f64 = op.results().map(elements).sum();
    let cost = match op.kind() {
        tfl::Reshape
        | tfl::Concatenation
        | tfl::Pack
        | tfl::Slice
        | tfl::StridedSlice
        | tfl::Split
        | tfl::SplitV
        | tfl::Pad
        | tfl::Transpose
        | tfl::Gather
        | tfl::Squeeze => written * per_copy,
        _ => operations(op, written).unwrap_or(written) * per_operation,
    };
    if matches!(Precision::of(op), Precision::Int8 | Precision::Uint8) {
        cost * QUANTIZED_SHARE
    } else {
        cost
    }
}

/// For the ops that do more than one operation for each element that they write.
fn operations(op: Op, written: f64) -> Option<f64> {
    let size = |index: usize| Some(elements(op.operands().get(index)?));
    let dim =
        |index: usize, axis: usize| Some(op.operands().get(index)?.ty().dim(axis)?.max(1) as f64);
    let has_bias = op.operands().get(2).is_some_and(|bias| !bias.ty().is_none());
    let products = |count: f64| written * (2.0 * count + f64::from(u8::from(has_bias)));
    let window = |name: &str| Some(op.int_attr(name.into())? as f64);
    Some(match op.kind() {
        tfl::Conv2D | tfl::FullyConnected => products(size(1)? / dim(1, 0)?),
        tfl::DepthwiseConv2D => products(dim(1, 1)? * dim(1, 2)?),
        tfl::TransposeConv => 2.0 * size(2)? * size(1)? / dim(1, 3)?,
        tfl::BatchMatMul => {
            let depth =
                op.operand(0).ty().rank()?.checked_sub(1 + usize::from(op.flag("adj_x".into())))?;
            products(dim(0, depth)?)
        }
        tfl::AveragePool2D | tfl::MaxPool2D => {
            written * window("filter_height")? * window("filter_width")?
        }
        tfl::Mean | tfl::Sum | tfl::ReduceMax | tfl::ReduceMin => size(0)?,
        _ => return None,
    })
}

/// Of moving `value` from one device to another.
pub fn of_transfer(value: Value) -> f64 {
    let stored = quant::storage_of(value.ty()).map_or(value.ty().element(), |storage| storage.ty());
    let bytes = f64::from(stored.bit_width().unwrap_or(32).div_ceil(8));
    COST_PER_TRANSFER + elements(value) * bytes * COST_PER_BYTE
}

fn elements(value: Value) -> f64 {
    value.ty().shape().unwrap_or_default().iter().map(|&size| size.max(1) as f64).product()
}
