//! Turns control flow with regions into `tf.If`, `tf.Case`, `tf.While` and `tf.GeneratorDataset`.
//!
//! ```mlir
//! "tf.IfRegion"(%p) ({ "tf.Abs"(%x) }, { "tf.Neg"(%x) })
//! ```
//! becomes `"tf.If"(%p, %x)` with two new functions. What a region captures becomes an argument,
//! but constants are copied in. A region that only calls a function uses that function.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, NewOp, Op, Region, Result, Traits, Value, Visibility, sym};
use tfmill_rewrite::outlining::{FunctionNames, pass_as_arguments, sink_constants};
use tfmill_rewrite::{Pass, PassContext};

use super::{carried_attrs, generator_functions};

pub const PASS: Pass = Pass::on_module(
    "tf-region-control-flow-to-functional",
    "Gives control flow functions in place of regions.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut outliner = Outliner {
        ed: cx,
        module,
        pending: Function::all_in(module).collect(),
        names: FunctionNames::default(),
    };
    while let Some(function) = outliner.pending.pop() {
        for op in function.walk_post_order() {
            match op.kind() {
                tf::IfRegion => outliner.if_op(op),
                tf::CaseRegion => outliner.case(op),
                tf::WhileRegion => outliner.while_loop(op)?,
                tf::GeneratorDatasetRegion => outliner.generator(op),
                _ => {}
            }
        }
    }
    Ok(())
}

struct Outliner<'a> {
    ed: &'a mut Editor,
    module: Op,
    pending: Vec<Function>,
    names: FunctionNames,
}

impl Outliner<'_> {
    fn if_op(&mut self, op: Op) {
        let calls: Option<Vec<Op>> = op.regions().map(|region| only_call(region, false)).collect();
        let sources = |call: Op| call.operands().map(before_casts);
        let (functions, inputs): (Vec<Attr>, Vec<Value>) = match calls
            .filter(|calls| sources(calls[0]).eq(sources(calls[1])))
        {
            Some(calls) => (
                calls.iter().filter_map(|call| call.attr(sym!("callee"))).collect(),
                sources(calls[0]).collect(),
            ),
            None => {
                let captures = self.captures(op.regions());
                let given = [sym!("_then_func_name"), sym!("_else_func_name")]
                    .map(|name| op.str_attr(name).filter(|name| !name.is_empty()));
                let base = if given.contains(&None) { self.names.base(op) } else { String::new() };
                let names = given.into_iter().zip(["then", "else"]).map(|(given, role)| {
                    given.map_or_else(|| format!("{base}_{role}"), str::to_owned)
                });
                (
                    op.regions()
                        .zip(names)
                        .map(|(region, name)| self.outline(region, &name, &captures, Returns::All))
                        .collect(),
                    captures,
                )
            }
        };
        // `tf.If` takes any tensor as its condition.
        let to_bool = op.operand(0).def_of(tf::ToBool);
        let condition = to_bool.map_or(op.operand(0), |to_bool| to_bool.operand(0));
        let new = functional(tf::If.at(op.loc()), op).operand(condition).operands(inputs);
        new.attr(sym!("then_branch"), functions[0])
            .attr(sym!("else_branch"), functions[1])
            .replace(self.ed, op);
        to_bool
            .into_iter()
            .filter(|to_bool| to_bool.is_unused())
            .for_each(|to_bool| self.ed.erase(to_bool));
    }

    fn case(&mut self, op: Op) {
        let (captures, base) = (self.captures(op.regions()), self.names.base(op));
        let outline = |(index, region)| {
            self.outline(region, &format!("{base}_branch{index}"), &captures, Returns::All)
        };
        let branches = Attr::array(op.regions().enumerate().map(outline));
        functional(tf::Case.at(op.loc()), op)
            .operand(op.operand(0))
            .operands(captures)
            .attr(sym!("branches"), branches)
            .replace(self.ed, op);
    }

    fn while_loop(&mut self, op: Op) -> Result {
        let (cond, body) = (op.region(0), op.region(1));
        let forwarded =
            cond.ops().last().map(|end| end.operands().slice(1..)).filter(|rest| !rest.is_empty());
        if forwarded.is_some_and(|rest| !rest.eq(cond.arguments())) {
            return Err(op.error(
                "cannot become a tf.While, because its condition changes the loop's values",
            ));
        }
        let (functions, captures) = match forwarded_to(cond, true).zip(forwarded_to(body, false)) {
            Some(functions) => (functions, Vec::new()),
            None => {
                let (captures, base) = (self.captures(op.regions()), self.names.base(op));
                let cond = self.outline(cond, &format!("{base}_cond"), &captures, Returns::First);
                (
                    (
                        cond,
                        self.outline(
                            body,
                            &format!("{base}_body"),
                            &captures,
                            Returns::AllAndCaptures,
                        ),
                    ),
                    captures,
                )
            }
        };
        let new = functional(tf::While.at(op.loc()), op)
            .operands(op.operands())
            .operands(captures.iter().copied());
        let new = new
            .results(op.results().chain(captures).map(Value::ty))
            .attr(sym!("cond"), functions.0)
            .attr(sym!("body"), functions.1);
        let new = new
            .optional_attr(
                sym!("parallel_iterations"),
                op.attr_or_default(sym!("parallel_iterations")),
            )
            .create(self.ed.before(op));
        self.ed.replace_op(op, new.results().take(op.result_count()));
        Ok(())
    }

    fn generator(&mut self, op: Op) {
        let mut new = tf::GeneratorDataset
            .at(op.loc())
            .attrs(op.attrs().filtered(|name, _| op.info().is_inherent(name)));
        let mut base = None;
        let mut sizes = Vec::new();
        for (index, (region, name)) in op.regions().zip(generator_functions()).enumerate() {
            let captures = self.captures([region]);
            let function = forwarded_to(region, false).unwrap_or_else(|| {
                let base = base.get_or_insert_with(|| self.names.base(op));
                self.outline(
                    region,
                    &format!("{base}_{}", name.trim_end_matches("_func")),
                    &captures,
                    Returns::All,
                )
            });
            sizes.push((op.operand_group(index).len() + captures.len()) as i64);
            new = new.operands(op.operand_group(index).chain(captures)).attr(name, function);
        }
        new.attr(sym!("operandSegmentSizes"), Attr::dense_array(tfmill_ir::Type::i32(), &sizes))
            .replace(self.ed, op);
    }

    fn captures(&mut self, regions: impl IntoIterator<Item = Region>) -> Vec<Value> {
        sink_constants(self.ed, regions, |def| def.has(Traits::CONSTANT))
    }

    /// Moves `region` into a new function at the top of the module, and gives its symbol.
    fn outline(
        &mut self,
        region: Region,
        name: &str,
        captures: &[Value],
        returns: Returns,
    ) -> Attr {
        let unique = self.names.unique(self.module, name);
        let (ed, loc) = (&mut *self.ed, region.parent().map(Op::loc).unwrap_or_default());
        let function = Function::create(ed.at_start(self.module.body()), loc, unique, &[], &[]);
        ed.set_visibility(function.op(), Visibility::Private);
        ed.erase_block(function.body());
        ed.move_blocks(region, function.region(0));

        let arguments = pass_as_arguments(ed, function.region(0), captures);
        if let Some(end) = function.body().last() {
            let kept = end.operands().take(if returns == Returns::First { 1 } else { usize::MAX });
            let extra = arguments.into_iter().filter(|_| returns == Returns::AllAndCaptures);
            func::Return.at(end.loc()).operands(kept.chain(extra)).replace(ed, end);
        }
        function.sync_signature(ed);
        function.symbol()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Returns {
    First,
    All,
    AllAndCaptures,
}

fn functional(new: NewOp, old: Op) -> NewOp {
    new.attrs(carried_attrs(old, &[sym!("is_stateless"), sym!("shape_invariant")]))
        .attr(sym!("_xla_propagate_compile_time_consts"), true)
}

/// A cast that changes only how much is known of a type.
fn is_loose_cast(op: Op) -> bool {
    op.is(tf::Cast) && types::cast_compatible(op.operand(0).ty(), op.ty())
}

fn before_casts(mut value: Value) -> Value {
    while let Some(cast) = value.def().filter(|&op| is_loose_cast(op)) {
        value = cast.operand(0);
    }
    value
}

/// The call that is all a region does, but for loose casts before it. A condition may also test
/// its result, and pass its own arguments on.
fn only_call(region: Region, is_condition: bool) -> Option<Op> {
    let end = region.only_block()?.last()?;
    let mut yielded = if is_condition { end.operands().slice(..1) } else { end.operands() };
    let mut call = end.prev()?;
    if is_condition && call.is(tf::ToBool) && yielded.clone().eq(call.results()) {
        (yielded, call) = (call.operands(), call.prev()?);
    }
    let mut earlier = std::iter::successors(call.prev(), |op| op.prev());
    (call.is(func::Call) && yielded.eq(call.results()) && earlier.all(is_loose_cast))
        .then_some(call)
}

/// The function that a region just hands its arguments to.
fn forwarded_to(region: Region, is_condition: bool) -> Option<Attr> {
    let call = only_call(region, is_condition)?;
    call.attr(sym!("callee")).filter(|_| call.operands().map(before_casts).eq(region.arguments()))
}
