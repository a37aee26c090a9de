//! Turns `tf.If` and `tf.While` into blocks and branches.
//!
//! `"tf.If"(%p, %x) {then_branch = @a, else_branch = @b}` becomes
//! ```mlir
//!   cf.cond_br %p, ^then, ^else
//! ^then: %0 = call @a(%x); cf.br ^end(%0)
//! ^else: %1 = call @b(%x); cf.br ^end(%1)
//! ```

use tfmill_dialect_standard::{Function, cf, tensor};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Block, Editor, Loc, Op, Result, Type, Value};
use tfmill_rewrite::{Pass, PassContext};

use super::{call_with_casts, cast_all, to_bool};
use tfmill_analysis::handle_flow::callees;

pub const PASS: Pass = Pass::on_functions(
    "tf-functional-control-flow-to-cfg",
    "Lowers `tf.If` and `tf.While` to branches.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    // Last first, so that each split moves only the ops up to the next one.
    let ops: Vec<Op> =
        function.region(0).ops().filter(|op| matches!(op.kind(), tf::If | tf::While)).collect();
    for op in ops.into_iter().rev() {
        let functions = callees(op).map(|(functions, _)| functions).unwrap_or_default();
        let (&[first, second], Some(before)) = (&functions[..], op.block()) else {
            return Err(op.error("refers to an undefined function"));
        };
        let after = cx.split_block(op);
        let results = if op.is(tf::If) {
            branch(cx, op, [before, after], [first, second])
        } else {
            repeat(cx, op, [before, after], first, second)
        };
        cx.replace_op(op, results);
    }
    Ok(())
}

fn test(ed: &mut Editor, loc: Loc, value: Value) -> Value {
    tensor::Extract.at(loc).operand(to_bool(ed, loc, value)).result(Type::i1()).value(ed)
}

fn with_arguments(ed: &mut Editor, block: Block, types: &[Type], loc: Loc) -> Block {
    types.iter().for_each(|&ty| _ = ed.add_argument(block, ty, loc));
    block
}

fn block_before(ed: &mut Editor, next: Block) -> Block {
    let block = ed.new_block();
    next.region().into_iter().for_each(|region| ed.move_block(block, region, Some(next)));
    block
}

fn jump(ed: &mut Editor, loc: Loc, target: Block, values: impl IntoIterator<Item = Value>) {
    let values = cast_all(ed, loc, values, &target.arguments().type_vec());
    cf::branch(ed, loc, (target, &values));
}

fn branch(
    ed: &mut Editor,
    op: Op,
    [before, after]: [Block; 2],
    functions: [Function; 2],
) -> Vec<Value> {
    let loc = op.loc();
    with_arguments(ed, after, &op.results().type_vec(), loc);
    let [then, otherwise] = functions.map(|function| {
        let block = block_before(ed, after);
        let call = call_with_casts(ed.at_end(block), loc, function, op.operands().skip(1));
        jump(ed, loc, after, call.results());
        block
    });
    let condition = test(ed.at_end(before), loc, op.operand(0));
    cf::cond_branch(ed, loc, condition, (then, &[]), (otherwise, &[]));
    after.arguments().collect()
}

fn repeat(
    ed: &mut Editor,
    op: Op,
    [before, after]: [Block; 2],
    cond: Function,
    body: Function,
) -> Vec<Value> {
    let loc = op.loc();
    let [head, step] = [cond, body].map(|function| {
        let block = block_before(ed, after);
        with_arguments(ed, block, function.inputs(), loc)
    });
    with_arguments(ed, after, body.inputs(), loc);
    jump(ed.at_end(before), loc, head, op.operands());

    let goes_on = call_with_casts(ed.at_end(head), loc, cond, head.arguments()).result(0);
    let goes_on = test(ed, loc, goes_on);
    let carried = cast_all(ed, loc, head.arguments(), body.inputs());
    cf::cond_branch(ed, loc, goes_on, (step, &carried), (after, &carried));

    let next = call_with_casts(ed.at_end(step), loc, body, step.arguments());
    jump(ed, loc, head, next.results());
    cast_all(ed.before(op), loc, after.arguments(), &op.results().type_vec())
}
