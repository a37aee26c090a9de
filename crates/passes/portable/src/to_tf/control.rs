//! Loops, branches, tuples, and ops that stand for something by name.

use tfmill_dialect_hlo::{chlo, stable_kind, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, OpKind, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::{elementwise, reductions};

pub fn with_regions(ed: &mut Editor, op: Op) -> Option<()> {
    op.results().types().all(|ty| ty.is_tensor()).then_some(())?;
    let kind = match stable_kind(op.kind()) {
        hlo::Case => tf::CaseRegion,
        hlo::If => tf::IfRegion,
        _ => tf::WhileRegion,
    };
    let mut new = kind.at(op.loc()).operands(op.operands()).results(op.results().types());
    new = new.attr(sym!("is_stateless"), true).empty_regions(op.region_count());
    let new = new.create(ed.before(op));
    for (from, to) in op.regions().zip(new.regions()) {
        let end = from.ops().last()?;
        tf::Yield.at(end.loc()).operands(end.operands()).replace(ed, end);
        ed.move_blocks(from, to);
    }
    ed.replace_op(op, new.results());
    Some(())
}

pub fn tuple_element(op: Op) -> Option<Vec<Value>> {
    let tuple = op.operand(0).def().filter(|tuple| stable_kind(tuple.kind()) == hlo::Tuple)?;
    Some(vec![tuple.operands().get(usize::try_from(op.int_attr(sym!("index"))?).ok()?)?])
}

/// A custom call or a composite. JAX uses both for the ops of `chlo`.
pub fn named(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let name = op.str_attr(sym!("call_target_name")).or(op.str_attr(sym!("name")))?;
    let options = op.attr(sym!("composite_attributes")).or(op.attr(sym!("mhlo.attributes")));
    let option = |name| options.and_then(Attr::as_dict)?.get(name);
    let function = name.strip_prefix("chlo.").or(name.strip_prefix("mhlo."));
    let kind = function.and_then(|function| {
        OpKind::listed(&format!("chlo.{}", function.replace("topk", "top_k")))
    });
    let known = || match kind? {
        chlo::TopK if option(sym!("largest")).is_none_or(|flag| flag.as_int() == Some(1)) => {
            Some(reductions::top(b, op.operands().next()?, option(sym!("k"))?.as_int()?))
        }
        kind if (op.operand_count(), op.result_count()) == (1, 1) => {
            Some(vec![elementwise::lower_as(b, op, kind)?])
        }
        _ => None,
    };
    let decomposed = || {
        let call = b
            .op(tf::PartitionedCall, &op.operands().to_vec())
            .attr(sym!("f"), op.attr(sym!("decomposition"))?);
        Some(b.create(call.results(op.results().types())).results().to_vec())
    };
    match name {
        "shape_assertion" => Some(Vec::new()),
        "Sharding" | "LayoutConstraint" => Some(op.operands().to_vec()),
        _ => known().or_else(decomposed),
    }
}
