//! Spells a `tf.ReduceDataset` that is to be compiled as a loop, since XLA has no datasets.
//!
//! ```text
//! iterator = MakeIterator(dataset)
//! while goes_on:
//!     next = IteratorGetNextAsOptional(iterator); goes_on = OptionalHasValue(next)
//!     if goes_on: state = call @f(state, OptionalGetValue(next), others)
//! ```

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Block, Dict, Editor, NewOp, Op, Result, Type, Value, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::cast_all;

pub const PASS: Pass = Pass::on_functions(
    "tf-decompose-reduce-dataset",
    "Turns compiled reductions of datasets into loops.",
    run,
);

struct Reduction {
    op: Op,
    reducer: Function,
    state_count: usize,
    /// The types of one element of the dataset.
    element: &'static [Type],
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let is_compiled =
        |op: &Op| op.is(tf::ReduceDataset) && op.has_attr(sym!("_xla_compile_device_type"));
    for op in function.walk_post_order().filter(is_compiled) {
        let reducer =
            Function::named_by(op, sym!("f")).ok_or_else(|| op.error("names no function"))?;
        let (state_count, carried) = (op.result_count(), op.operand_count() - 1);
        let fits = state_count <= carried
            && carried < reducer.inputs().len()
            && reducer.outputs().len() == state_count;
        ensure!(op, fits, "does not match the signature of {}", reducer.symbol());
        let element = &reducer.inputs()[state_count..][..reducer.inputs().len() - carried];
        Reduction { op, reducer, state_count, element }.decompose(cx);
    }
    Ok(())
}

fn scalar(element: Type) -> Type {
    Type::tensor(&[], element)
}

/// Creates a branch or a loop, and the blocks of its regions.
fn with_blocks(ed: &mut Editor, new: NewOp, arguments: &[Type]) -> (Op, [Block; 2]) {
    let new = new.attr(sym!("is_stateless"), false).attr(sym!("_lower_using_switch_merge"), true);
    let op = new.empty_regions(2).create(ed);
    (op, [0, 1].map(|index| ed.add_block(op.region(index), arguments.iter().copied())))
}

impl Reduction {
    fn element_attrs(&self) -> Dict {
        let shapes = Attr::array(self.element.iter().map(|ty| types::shape_attr(ty.shape())));
        let elements = Attr::array(self.element.iter().map(|ty| ty.element()));
        Dict::new([(sym!("output_shapes"), shapes), (sym!("output_types"), elements)])
    }

    fn decompose(&self, ed: &mut Editor) {
        let (op, loc) = (self.op, self.op.loc());
        let iterator = tf::AnonymousIteratorV3.at(loc).attrs(self.element_attrs());
        let iterator = iterator.result(scalar(types::resource(&[]))).value(ed.before(op));
        tf::MakeIterator.at(loc).operands([op.operand(0), iterator]).create(ed);

        let mut initial = op.operands().to_vec();
        initial[0] = tf::constant(ed, loc, Attr::dense_ints(Type::i1(), &[], &[1]));
        let carried: Vec<Type> = initial.iter().map(|value| value.ty()).collect();
        let new = tf::WhileRegion.at(loc).operands(initial).results(carried.iter().copied());
        let (the_loop, [test, body]) =
            with_blocks(ed, new.attr(sym!("parallel_iterations"), 10i64), &carried);
        tf::Yield.at(loc).operand(test.argument(0)).create(ed.at_end(test));
        self.fill_body(ed, body, iterator);

        let results =
            cast_all(ed.before(op), loc, the_loop.results().skip(1), op.results().types());
        ed.replace_op(op, results);
    }

    fn fill_body(&self, ed: &mut Editor, body: Block, iterator: Value) {
        let loc = self.op.loc();
        let state = body.arguments().slice(1..1 + self.state_count);
        let others = body.arguments().slice(1 + self.state_count..);
        let next =
            tf::IteratorGetNextAsOptional.at(loc).operand(iterator).attrs(self.element_attrs());
        let next = next.result(scalar(types::variant(&[]))).value(ed.at_end(body));
        let has_value =
            tf::OptionalHasValue.at(loc).operand(next).result(scalar(Type::i1())).value(ed);
        let branch = tf::IfRegion.at(loc).operand(has_value).results(state.clone().types());
        let (branch, [then, otherwise]) = with_blocks(ed, branch, &[]);
        tf::Yield
            .at(loc)
            .operand(has_value)
            .operands(branch.results())
            .operands(others.clone())
            .create(ed);

        let element =
            tf::OptionalGetValue.at(loc).operand(next).results(self.element.iter().copied());
        let arguments =
            state.clone().chain(element.create(ed.at_end(then)).results()).chain(others);
        let arguments = cast_all(ed, loc, arguments, self.reducer.inputs().iter().copied());
        let call = func::call(ed, loc, self.reducer, arguments);
        let placement =
            self.op.attrs().filtered(|name, _| name == sym!("device") || name.starts_with('_'));
        ed.set_attrs(call, call.attrs().with_all(placement.iter()));
        tf::Yield.at(loc).operands(call.results()).create(ed);
        tf::Yield.at(loc).operands(state).create(ed.at_end(otherwise));
    }
}
