//! Moves the regions of `tfl.while` and `tfl.if` into functions, as a flatbuffer has them.
//!
//! `"tfl.if"(%p) ({ exp(%x) }, { log(%x) })` becomes `"tfl.if"(%p) ({ call @then(%x) }, { call @else(%x) })`.
//! A loop also carries what it captures, but for constants, which are copied in.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, HashSet, Op, OpKind, Region, Result, Traits, Type, Value, Visibility};
use tfmill_rewrite::outlining::{FunctionNames, pass_as_arguments, sink_constants};
use tfmill_rewrite::{Pass, PassContext};

use super::fill_with_call;

pub const WHILE_PASS: Pass = Pass::on_module(
    "tfl-while-loop-outline",
    "Moves the regions of loops into functions.",
    outline_loops,
);

pub const IF_PASS: Pass = Pass::on_module(
    "tfl-if-outline",
    "Moves the regions of conditionals into functions.",
    outline_conditionals,
);

fn innermost_first(module: Op, kind: OpKind) -> Vec<Op> {
    module.walk_post_order().filter(|op| op.is(kind)).collect()
}

fn is_outlined(op: Op) -> bool {
    op.regions().all(|region| {
        region.ops().count() == 2 && region.ops().next().is_some_and(|first| first.is(func::Call))
    })
}

fn outline_loops(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut names = FunctionNames::default();
    for op in innermost_first(module, tfl::While) {
        let is_constant = |def: Op| def.has(Traits::CONSTANT) || def.is(tfl::QConst);
        let firsts: Vec<Op> = op.regions().filter_map(|region| region.ops().next()).collect();
        let captures = sink_constants(cx, op.regions(), is_constant);
        firsts.into_iter().for_each(|first| reverse_ops_before(cx, first));
        // Operands beyond the arguments are captures of an earlier outlining.
        let carried = op.region(0).arguments().len();
        let mut passed = op.operands().slice(carried.min(op.operand_count())..).to_vec();
        let known: HashSet<Value> = passed.iter().copied().collect();
        let added: Vec<Value> =
            captures.into_iter().filter(|value| !known.contains(value)).collect();
        if added.is_empty() && is_outlined(op) {
            continue;
        }
        passed.extend(&added);

        let base = names.base(op);
        let cond = move_to_function(cx, op, 0, &format!("{base}_cond"), &passed)?;
        let body = move_to_function(cx, op, 1, &format!("{base}_body"), &passed)?;
        return_arguments(cx, body, carried);
        fill_with_call(cx, op.region(0), op.loc(), cond, &passed);
        fill_with_call(cx, op.region(1), op.loc(), body, &passed);

        let operands: Vec<Value> = op.operands().chain(added.iter().copied()).collect();
        let results: Vec<Type> = op.results().chain(added).map(Value::ty).collect();
        let new = cx.before(op).rebuild(op, &operands, &results);
        cx.replace_op(op, new.results().take(op.result_count()));
    }
    Ok(())
}

/// TensorFlow lists the constants that it copies in from the last used to the first.
fn reverse_ops_before(ed: &mut Editor, end: Op) {
    let ops: Vec<Op> = std::iter::successors(end.prev(), |op| op.prev()).collect();
    ops.into_iter().for_each(|op| ed.move_before(op, end));
}

/// Makes a loop's body give back the types that it takes, and its captures unchanged.
fn return_arguments(ed: &mut Editor, body: Function, carried: usize) {
    let Some(end) = body.returns().next() else { return };
    let as_taken = |(value, &ty): (Value, &Type)| match value.ty() {
        own if own == ty => value,
        own if own.element().is_float() || own.element().is_int() => {
            tfl::Cast.at(end.loc()).operand(value).result(ty).value(ed.before(end))
        }
        _ => tf::cast(ed.before(end), end.loc(), value, ty),
    };
    let results: Vec<Value> =
        end.operands().zip(body.inputs()).take(carried).map(as_taken).collect();
    ed.set_operands(end, results.into_iter().chain(body.arguments().skip(carried)));
    body.sync_signature(ed);
}

fn outline_conditionals(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut names = FunctionNames::default();
    for op in innermost_first(module, tfl::If).into_iter().filter(|&op| !is_outlined(op)) {
        let mut seen = HashSet::default();
        let captures: Vec<Value> =
            op.regions().flat_map(Region::captures).filter(|&value| seen.insert(value)).collect();
        let base = names.base(op);
        for (index, role) in [(0, "then"), (1, "else")]
            .into_iter()
            .filter(|&(index, _)| !op.region(index).is_empty())
        {
            let function = move_to_function(cx, op, index, &format!("{base}_{role}"), &captures)?;
            fill_with_call(cx, op.region(index), op.loc(), function, &captures);
        }
    }
    Ok(())
}

fn move_to_function(
    ed: &mut Editor,
    op: Op,
    region: usize,
    name: &str,
    captures: &[Value],
) -> Result<Function> {
    let module = op.symbol_table().ok_or_else(|| op.error("is not in a module"))?;
    let name = module.unused_symbol_name(name);
    let function = Function::create(ed.at_end(module.body()), op.loc(), name, &[], &[]);
    ed.set_visibility(function.op(), Visibility::Private);
    ed.erase_block(function.body());
    ed.move_blocks(op.region(region), function.region(0));
    pass_as_arguments(ed, function.region(0), captures);
    if let Some(end) = function.body().last() {
        func::Return.at(end.loc()).operands(end.operands()).replace(ed, end);
    }
    function.sync_signature(ed);
    Ok(function)
}
