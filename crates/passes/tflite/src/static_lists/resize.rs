//! `TensorListResize` becomes a conditional that either appends zeros or cuts the list short.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DYNAMIC, Op, Type, Value, Visibility, sym};

use super::emit;
use crate::build::Build;

/// Gets the list, its shape, how many items it lacks, and the length that is wanted.
type Branch = fn(&Build<'_>, [Value; 4], Type) -> Value;

pub fn lower(b: &Build<'_>, op: Op) -> Option<Value> {
    let ([list, wanted], module) = (op.operand_array()?, op.symbol_table()?);
    let (zero, ty) = (b.int(0), emit::of_any_length(list.ty()));
    let lacking = b.typed(b.op(tf::Sub, &[wanted, emit::length(b, list, zero.ty())]), zero.ty());
    let grows = b.compare(tf::Greater, lacking, zero);
    let operands = [list, emit::shape_of(b, list), lacking, wanted];

    let branch = |name: &str, fill: Branch| {
        b.edit(|ed| {
            ed.with_point(ed.point(), |ed| {
                let (name, inputs) = (module.unused_symbol_name(name), operands.map(Value::ty));
                let function =
                    Function::create(ed.at_end(module.body()), op.loc(), name, &inputs, &[ty]);
                ed.set_visibility(*function, Visibility::Private);
                let end = func::Return.at(op.loc()).create(ed.at_end(function.body()));
                let arguments = std::array::from_fn(|index| function.body().argument(index));
                let result = fill(&Build::plain(ed, end), arguments, ty);
                ed.set_operands(end, [result]);
                Attr::symbol(name)
            })
        })
    };
    let choice = (b.op(tf::If, &[grows]).operands(operands))
        .attr(sym!("then_branch"), branch("cond_true", grow))
        .attr(sym!("else_branch"), branch("cond_false", shrink))
        .attr(sym!("is_stateless"), true);
    Some(b.typed(choice, ty))
}

fn grow(b: &Build<'_>, [list, shape, lacking, _]: [Value; 4], ty: Type) -> Value {
    let (rest, zero, second) = (b.ints(&[-1]), b.int(0), b.ints(&[1]));
    let item_shape = b.typed(b.op(tf::Slice, &[shape, second, rest]), emit::indices(DYNAMIC));
    let more = emit::zeros(b, emit::as_vector(b, lacking, b.int(0)), item_shape, ty);
    // TensorFlow leaves this constant behind.
    b.int(-1);
    emit::concat(b, zero, &[list, more], ty)
}

fn shrink(b: &Build<'_>, [list, _, _, wanted]: [Value; 4], ty: Type) -> Value {
    let (zero, one) = (b.int(0), b.ints(&[1]));
    let item_rank = b.typed(b.op(tf::Sub, &[emit::rank_of(b, list), one]), one.ty());
    emit::items(b, list, [zero, wanted], item_rank, ty)
}
