//! Lists that loops carry.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Region, Result, Type, sym};

use super::{Lowering, emit, illegal, is_variant};

pub fn body(op: Op) -> Option<Region> {
    match op.kind() {
        tf::While => Some(Function::named_by(op, sym!("body"))?.region(0)),
        tf::WhileRegion => Some(op.region(1)),
        _ => None,
    }
}

/// Whether the body gives back the list that it took, but for items that it sets.
fn keeps_length(body: Region, index: usize) -> bool {
    let mut list = body.last().and_then(|block| block.last()?.operands().get(index));
    while let Some(step) =
        list.and_then(|x| x.def_of(tf::Identity).or(x.def_of(tf::TensorListSetItem)))
    {
        list = Some(step.operand(0));
    }
    list == body.arguments().get(index)
}

pub fn lower(lowering: &mut Lowering, ed: &mut Editor, op: Op) -> Result {
    let functions = [sym!("cond"), sym!("body")].map(|name| Function::named_by(op, name));
    let regions: Vec<Region> =
        op.regions().chain(functions.iter().flatten().map(|function| function.region(0))).collect();
    let lists = op.operands().zip(op.results());
    let lists: Vec<_> =
        lists.filter(|&(first, last)| is_variant(last) && !is_variant(first)).collect();
    for &(first, last) in &lists {
        let ty = match body(op) {
            _ if op.is(tf::WhileRegion) => Type::unranked(first.ty().element()),
            Some(body) if keeps_length(body, last.index()) => first.ty(),
            _ => emit::of_any_length(first.ty()),
        };
        ed.set_type(last, ty);
        for region in &regions {
            let argument = region.arguments().get(last.index()).ok_or_else(|| illegal(op))?;
            // Another loop may share the function, and have given it another type.
            let is_free = is_variant(argument) || argument.ty() == ty;
            is_free.then(|| ed.set_type(argument, ty)).ok_or_else(|| illegal(op))?;
        }
    }
    if !lists.is_empty() {
        ed.remove_attr(op, sym!("T"));
        functions.into_iter().flatten().try_for_each(|function| lowering.function(ed, function))?;
        functions.into_iter().flatten().for_each(|function| function.sync_signature(ed));
    }
    op.regions().try_for_each(|region| lowering.region(ed, region))
}
