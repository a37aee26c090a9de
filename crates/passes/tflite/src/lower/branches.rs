//! Conditionals, which the runtime has only with two branches and a boolean scalar.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, NewOp, Op, Rule, Type, Value, Visibility, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[rule(tf::If, boolean_condition), rule(tf::ToBool, to_bool)];

fn boolean_condition(ed: &mut Editor, op: Op) -> Option<()> {
    let (condition, scalar) = (op.operand(0), Type::tensor(&[], Type::i1()));
    (condition.ty() != scalar && condition.ty().rank().is_some()).then_some(())?;
    let condition = tf::ToBool.at(op.loc()).operand(condition).result(scalar).value(ed);
    ed.set_operand(op, 0, condition);
    Some(())
}

/// A scalar is true unless it is zero, and any other tensor unless it is empty.
fn to_bool(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    let rank = x.ty().rank()?;
    let b = Build::before(ed, op);
    let number = if rank == 0 { x } else { b.infer(b.op(tf::Size, &[x]), Type::i32()) };
    b.replace(op, b.cast(number, Type::i1()))
}

/// `case(i, a, b, c)  =>  if(i == 0, a, case(i - 1, b, c))`. An index out of range takes the last.
pub fn lower_cases(ed: &mut Editor, module: Op) {
    let mut pending: Vec<Op> = module.walk().filter(|op| op.is(tf::Case)).collect();
    while let Some(case) = pending.pop() {
        let branches = case.attr(sym!("branches")).and_then(Attr::as_array).unwrap_or_default();
        let (first, otherwise, operands) = match *branches {
            [] => continue,
            [only] => (only, only, case.operands().slice(1..)),
            [first, last] => (first, last, case.operands().slice(1..)),
            [first, ref rest @ ..] => {
                let Some(chosen) = case.resolve(first).and_then(Function::new) else { continue };
                let (otherwise, inner) = with_index(ed, module, case, chosen, |b, arguments| {
                    let operands = [&[b.plus(arguments[0], -1.0)], &arguments[1..]].concat();
                    b.op(tf::Case, &operands)
                        .attrs(case.attrs())
                        .attr(sym!("branches"), Attr::array(rest.to_vec()))
                });
                pending.push(inner);
                (ignoring_index(ed, case, chosen), otherwise, case.operands())
            }
        };
        let b = Build::before(ed, case);
        let is_first = b.compare(tf::Equal, case.operand(0), b.int(0));
        let choice = (b.op(tf::If, &[is_first]).operands(operands))
            .attr(sym!("then_branch"), first)
            .attr(sym!("else_branch"), otherwise)
            .attr(sym!("is_stateless"), case.flag(sym!("is_stateless")));
        b.replace_with(case, choice);
    }
}

/// A copy of a branch that first takes the index, as the other branch of its conditional does.
fn ignoring_index(ed: &mut Editor, case: Op, branch: Function) -> Attr {
    let copy = branch.duplicate(ed, &format!("{}_chosen", branch.name()));
    ed.insert_argument(copy.body(), 0, case.operand(0).ty(), case.loc());
    ed.remove_attr(*copy, sym!("arg_attrs"));
    ed.remove_attr(*copy, sym!("tf._input_shapes"));
    copy.sync_signature(ed);
    copy.symbol()
}

/// A function of all operands of `case`, made of one op, which is also returned.
fn with_index(
    ed: &mut Editor,
    module: Op,
    case: Op,
    neighbour: Function,
    body: impl FnOnce(&Build<'_>, &[Value]) -> NewOp,
) -> (Attr, Op) {
    let name = module.unused_symbol_name(&format!("{}_otherwise", neighbour.name()));
    let (inputs, outputs) = (case.operands().type_vec(), case.results().type_vec());
    let function = Function::create(ed.after(*neighbour), case.loc(), name, &inputs, &outputs);
    ed.set_visibility(*function, Visibility::Private);
    let end = func::Return.at(case.loc()).create(ed.at_end(function.body()));
    let b = Build::before(ed, end);
    let op = b.create(body(&b, &function.arguments().to_vec()).results(outputs));
    ed.set_operands(end, op.results());
    (function.symbol(), op)
}
