//! Putting one function's body in place of one call.

use tfmill_dialect_standard::{Function, cf};
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Editor, Loc, Mapping, Op, Point, Region, Traits, Type, Value};

fn hooks(op: Op) -> Option<&'static Inlining> {
    op.info().dialect?.inlining.as_ref()
}

/// Whether the dialects involved allow it. `is_copied` says that the callee lives on.
pub fn can_inline(call: Op, callee: Function, is_copied: bool) -> bool {
    let (Some(target), Some(parent), body) =
        (call.parent_region(), call.parent(), callee.region(0))
    else {
        return false;
    };
    let fits = body.only_block().is_some()
        || (!body.is_empty() && !parent.has(Traits::SINGLE_BLOCK | Traits::UNREGISTERED));
    fits && !call.has(Traits::TERMINATOR)
        && (call.operand_count(), call.result_count())
            == (callee.inputs().len(), callee.outputs().len())
        && hooks(call).is_some_and(|hooks| (hooks.allows_call)(call, callee.op()))
        && hooks(parent).is_some_and(|hooks| (hooks.allows_region)(target, body))
        && body.walk().all(|op| hooks(op).is_some_and(|hooks| (hooks.allows_op)(op, is_copied)))
}

/// Replaces `call`, which [`can_inline`], and gives the calls that came in with the body. `None`,
/// with nothing changed, if the call's types cannot be cast to the callee's. Unless `is_copied`,
/// the callee is left empty.
pub fn inline_call(
    ed: &mut Editor,
    call: Op,
    callee: Function,
    is_copied: bool,
) -> Option<Vec<Op>> {
    let hooks = hooks(call)?;
    let cast = |ed: &mut Editor, value: Value, ty: Type| {
        if value.ty() == ty { Some(value) } else { (hooks.cast)(ed, value, ty, call.loc()) }
    };
    // The results stand in for what the body returns, until it is in place.
    let arguments = ed.attempt(|ed| {
        ed.before(call);
        let arguments =
            call.operands().zip(callee.inputs()).map(|(value, &ty)| cast(ed, value, ty));
        let arguments: Vec<Value> = arguments.collect::<Option<_>>()?;
        ed.after(call);
        for (result, &ty) in
            call.results().zip(callee.outputs()).filter(|(result, ty)| result.ty() != **ty)
        {
            let declared = result.ty();
            ed.set_type(result, ty);
            let converted = cast(ed, result, declared)?;
            ed.replace_uses_if(result, converted, |operand| {
                Some(operand.user()) != converted.def()
            });
        }
        Some(arguments)
    })?;

    let body = if is_copied { ed.new_region() } else { callee.region(0) };
    if is_copied {
        ed.clone_region(callee.region(0), body, &mut Mapping::new());
    }
    let mut calls = Vec::new();
    let keeps_call_sites = call.loc() != Loc::UNKNOWN && Loc::tracks_call_sites();
    for op in body.walk() {
        if keeps_call_sites {
            ed.set_loc(op, Loc::call_site(op.loc(), call.loc()));
        }
        calls.extend(op.info().callee_attr.map(|_| op));
    }
    if let Some(on_inlined) = hooks.on_inlined {
        body.ops().for_each(|op| on_inlined(ed, call, op));
    }
    match body.only_block().and_then(|block| Some((block, block.last()?))) {
        Some((block, end)) => {
            ed.inline_block(block, Point::Before(call), &arguments);
            ed.replace_op(call, end.operands());
            ed.erase(end);
        }
        None => splice_blocks(ed, call, body, &arguments)?,
    }
    Some(calls)
}

/// The rest of the caller's block becomes a block that each return branches to.
fn splice_blocks(ed: &mut Editor, call: Op, body: Region, arguments: &[Value]) -> Option<()> {
    let (before, region, entry) = (call.block()?, call.parent_region()?, body.entry()?);
    let after = ed.split_block(call);
    let results: Vec<Value> =
        call.results().map(|result| ed.add_argument(after, result.ty(), result.loc())).collect();
    ed.replace_op(call, results);
    for block in body.blocks() {
        if let Some(end) = block.last().filter(|end| end.has(Traits::RETURN_LIKE)) {
            cf::branch(ed.before(end), end.loc(), (after, &end.operands().to_vec()));
            ed.erase(end);
        }
        ed.move_block(block, region, Some(after));
    }
    ed.inline_block(entry, Point::End(before), arguments);
    Some(())
}
