//! Conditionals and loops, which MLRT steers with plain integers rather than tensors.

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Loc, Name, Op, Result, Type, Value, sym};

use super::body::Body;

impl Body<'_> {
    pub fn control_flow(&mut self, op: Op) -> Result {
        let (loc, mut operands) = (op.loc(), self.operands(op));
        let results = vec![tf_mlrt::tensor(); op.result_count()];
        let new = match op.kind() {
            tf::If => {
                operands[0] = predicate(self.ed, loc, operands[0]);
                (mlrt::Cond.at(loc).results(results))
                    .optional_attr(sym!("a_true_fn"), op.attr(sym!("then_branch")))
                    .optional_attr(sym!("b_false_fn"), op.attr(sym!("else_branch")))
            }
            tf::Case => {
                let index =
                    tf_mlrt::TensorToInt32.at(loc).operand(operands[0]).result(Type::int(32));
                operands[0] = index.value(self.ed);
                mlrt::Case
                    .at(loc)
                    .results(results)
                    .optional_attr(sym!("branches"), op.attr(sym!("branches")))
            }
            _ => {
                let (test, step) = self.loop_functions(op)?;
                let first = func::call(self.ed, loc, test, operands.iter().copied());
                operands.insert(0, first.result(0));
                mlrt::While
                    .at(loc)
                    .results(results)
                    .result(Type::int(1))
                    .attr(sym!("body_fn"), step.symbol())
            }
        };
        self.replace(op, &new.operands(operands));
        Ok(())
    }

    /// The condition as a function that gives an `i1`, and the body followed by that.
    fn loop_functions(&mut self, op: Op) -> Result<(Function, Function)> {
        let name = |attr| {
            op.attr(attr).and_then(Attr::as_symbol).ok_or_else(|| op.error("names no function"))
        };
        let (cond, body) = (name(sym!("cond"))?, name(sym!("body"))?);
        let (loc, point, tensors) =
            (op.loc(), self.ed.point(), vec![tf_mlrt::tensor(); op.operand_count()]);
        let (ed, caller) = (&mut *self.ed, self.function);
        let test = *self.module.predicates.entry(cond).or_insert_with(|| {
            let test = create(ed, caller, format!("{cond}/tf_mlrt_predicate"), &tensors, &[]);
            let tensor = call(ed, loc, cond, test, &[tf_mlrt::tensor()]).result(0);
            let goes_on = predicate(ed, loc, tensor);
            func::Return.at(loc).operand(goes_on).create(ed);
            test
        });
        let step = *self.module.bodies.entry((body, cond)).or_insert_with(|| {
            let step = create(ed, caller, format!("{body}/tf_mlrt_body"), &tensors, &tensors);
            let next = call(ed, loc, body, step, &tensors).results();
            let goes_on = func::call(ed, loc, test, next.clone()).result(0);
            func::Return.at(loc).operands(next).operand(goes_on).create(ed);
            step
        });
        ed.at(point);
        Ok((test, step))
    }
}

fn predicate(ed: &mut Editor, loc: Loc, tensor: Value) -> Value {
    tf_mlrt::Predicate.at(loc).operand(tensor).result(Type::int(1)).value(ed)
}

/// A function after `caller` that gives `outputs` and an `i1`. The editor is left inside it.
fn create(
    ed: &mut Editor,
    caller: Function,
    name: String,
    inputs: &[Type],
    outputs: &[Type],
) -> Function {
    let (name, outputs) = (caller.unused_symbol_name(&name), [outputs, &[Type::int(1)]].concat());
    let function = Function::create(ed.after(*caller), caller.loc(), name, inputs, &outputs);
    ed.at_end(function.body());
    function
}

/// Passes on the arguments of `from`. The callee may not have been lowered yet.
fn call(ed: &mut Editor, loc: Loc, callee: Name, from: Function, results: &[Type]) -> Op {
    let call = func::Call.at(loc).operands(from.arguments()).results(results.iter().copied());
    call.attr(sym!("callee"), Attr::symbol(callee)).create(ed)
}
