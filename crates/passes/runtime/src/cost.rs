//! A rough cost for each op, to decide what is worth a thread of its own. It is about the number
//! of elements that the op reads. A dynamic dimension counts as 1.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const REPORT: Pass =
    Pass::on_functions("tfrt-test-cost-analysis", "Remarks on the cost of each op.", report);

/// A lookup hashes and chases pointers.
const COST_PER_KEY: u64 = 1024;

pub struct Costs {
    /// The guess for what has no known size: that of the function's largest argument.
    unknown: u64,
}

impl Costs {
    pub fn new(function: Function) -> Self {
        Self { unknown: function.arguments().filter_map(known_size).max().unwrap_or(1) }
    }

    pub fn of(&self, op: Op) -> u64 {
        let size = |value: Value| known_size(value).unwrap_or(self.unknown);
        match op.kind() {
            _ if op.dialect_name() != "tf" => self.unknown,
            tf::Shape | tf::StridedSlice | tf::Reshape | tf::ExpandDims => 1,
            tf::LookupTableFindV2 => size(op.operand(1)).saturating_mul(COST_PER_KEY),
            // These read only a part of a large operand.
            tf::GatherV2 | tf::SparseSegmentSum => size(op.result(0)),
            _ => op.operands().map(size).fold(1, u64::saturating_add),
        }
    }
}

fn known_size(value: Value) -> Option<u64> {
    Some(value.ty().shape()?.iter().map(|&size| size.max(1) as u64).fold(1, u64::saturating_mul))
}

fn report(cx: &mut PassContext<'_>, op: Op) -> Result {
    let Some(costs) = Function::new(op).map(Costs::new) else { return Ok(()) };
    for op in op.region(0).ops() {
        cx.emit(op.remark(format!("Cost: {}", costs.of(op))));
    }
    Ok(())
}
