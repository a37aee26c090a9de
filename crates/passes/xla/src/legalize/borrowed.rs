//! Lowers the `tf` ops that are left with the passes behind `convert --to stablehlo`.
//!
//! Each op is copied into a function of its own, in a scratch module. If the passes leave only
//! `stablehlo` there, the body takes the op's place.

use tfmill_dialect_hlo::Family;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Mapping, Op, Point, Result, Traits, Value, builtin};
use tfmill_rewrite::PassContext;

use crate::builder::{Hlo, Style, is_number};
use crate::{kernels, twins};

/// Either set of rules may make ops of the other.
const EXPANSION: &str =
    "mill-expand-for-stablehlo,mill-lower-to-builtins,mill-expand-for-stablehlo";

pub fn lower(cx: &mut PassContext<'_>, module: Op, is_wanted: impl Fn(Op) -> bool) -> Result {
    let mut ops: Vec<Op> =
        module.walk().filter(|&op| is_wanted(op) && is_self_contained(op)).collect();
    // An op that the last pass takes as it is could be lost to one that only TensorFlow Lite has.
    for expansion in ["mill-expand-for-stablehlo", EXPANSION] {
        if ops.is_empty() {
            break;
        }
        let scratch =
            builtin::Module.at(module.loc()).empty_regions(1).create(cx.at(Point::Detached));
        let block = cx.add_block(scratch.region(0), []);
        let copies: Vec<Function> = ops
            .iter()
            .enumerate()
            .map(|(index, &op)| isolate(cx.at_end(block), op, index))
            .collect();
        let pipeline = cx.parse_pipeline(
            "builtin.module",
            &format!("{expansion},mill-tf-to-stablehlo,canonicalize"),
        )?;
        cx.run_pipeline(&pipeline, &[scratch])?;
        for (&op, copy) in ops.iter().zip(copies) {
            if copy.entry().is_some_and(|entry| {
                entry.body_ops().all(|inner| inner.dialect_name() == "stablehlo")
            }) {
                twins::convert(cx, copy.op(), Family::Mhlo)?;
                adopt(cx, op, copy);
            }
        }
        cx.erase(scratch);
        ops.retain(|op| !op.is_erased());
    }
    Ok(())
}

fn is_self_contained(op: Op) -> bool {
    let is_fixed = |value: Value| value.ty().static_shape().is_some();
    op.operands().chain(op.results()).all(|value| is_number(value.ty()))
        && op.operands().all(is_fixed)
        && op.result_count() > 0
        && op.region_count() == 0
        && !op.has(Traits::CONSTANT)
        && op.has_no_effects()
        && !kernels::names_a_symbol(op)
}

fn isolate(ed: &mut Editor, op: Op, index: usize) -> Function {
    let name = tfmill_ir::Name::new(&format!("op{index}"));
    let function =
        Function::create(ed, op.loc(), name, &op.operands().type_vec(), &op.results().type_vec());
    function.entry().into_iter().for_each(|entry| _ = ed.at_end(entry));
    let mut mapping = Mapping::new();
    for (operand, argument) in op.operands().zip(function.arguments()) {
        mapping.insert(
            operand,
            operand.constant().map_or(argument, |value| tf::constant(ed, op.loc(), value)),
        );
    }
    let copy = ed.clone_op(op, &mut mapping);
    func::Return.at(op.loc()).operands(copy.results()).create(ed);
    function
}

fn adopt(ed: &mut Editor, op: Op, lowered: Function) -> Option<()> {
    let body = lowered.entry()?;
    Hlo::rewrite(ed, op, Style::Kernel, |h, op| {
        let mut mapping = Mapping::new();
        mapping.insert_all(body.arguments(), op.operands());
        body.body_ops().for_each(|inner| _ = h.edit(|ed| ed.clone_op(inner, &mut mapping)));
        Some(body.last()?.operands().map(|value| mapping.lookup(value)).collect())
    })
}
