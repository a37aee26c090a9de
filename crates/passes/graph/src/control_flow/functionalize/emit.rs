//! Writes the nodes of a graph as plain ops.

use tfmill_dialect_tensorflow::executor::{
    self, Island, LoopCond, Merge, Switch, SwitchN, data_operands, data_results,
};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{
    Attr, Block, Editor, Loc, Mapping, NewOp, Op, Point, Region, Result, Type, Value, sym,
};

use super::loops::Loop;
use super::scopes::{Placement, Scope, Step, started_frame, unsupported};
use super::units::{self, Unit};
use crate::control_flow::{cast_all, scalar_bool, to_bool};

pub fn replace(ed: &mut Editor, graph: Op, placement: &Placement) -> Result {
    let nodes: Vec<Op> = graph.body().body_ops().collect();
    let mut emitter = Emitter { ed: ed.before(graph), placement, values: Mapping::new() };
    emitter.scope(Placement::ROOT, &nodes)?;
    let results: Vec<Value> = data_operands(executor::terminator(graph))
        .map(|value| emitter.values.lookup(value))
        .collect();
    let results = cast_all(ed, graph.loc(), results, &graph.results().type_vec());
    ed.replace_op(graph, results);
    Ok(())
}

struct Emitter<'a> {
    ed: &'a mut Editor,
    placement: &'a Placement,
    /// What stands for each result of a node, where ops are being written now.
    values: Mapping,
}

impl Emitter<'_> {
    fn scope(&mut self, scope: Scope, nodes: &[Op]) -> Result {
        for Unit { inner, nodes } in units::in_order(self.placement, scope, nodes)? {
            match inner.map(|inner| (inner, self.placement.step(inner))) {
                Some((frame, Step::Frame(_))) => self.frame(frame, &nodes)?,
                Some((_, Step::Branch { choice, count, .. })) => {
                    self.conditional(scope, choice, count, &nodes)?
                }
                Some(_) => {
                    return Err(unsupported(nodes[0], "a loop's condition depends on its body"));
                }
                None => self.node(nodes[0]),
            }
        }
        Ok(())
    }

    fn node(&mut self, node: Op) {
        match node.kind() {
            Island => {
                node.body().body_ops().for_each(|op| _ = self.ed.clone_op(op, &mut self.values));
                for (result, yielded) in node.results().zip(executor::terminator(node).operands()) {
                    self.alias(result, yielded);
                }
            }
            Switch | SwitchN | LoopCond => {
                data_results(node).for_each(|result| self.alias(result, node.operand(0)))
            }
            // Pruning has left it one input.
            Merge => {
                self.alias(node.result(0), node.operand(0));
                let index = self.integer(node.loc(), 0);
                self.values.insert(node.result(1), index);
            }
            _ => {}
        }
    }

    fn alias(&mut self, value: Value, same: Value) {
        self.values.insert(value, self.values.lookup(same));
    }

    fn integer(&mut self, loc: Loc, value: usize) -> Value {
        tf::constant(self.ed, loc, Attr::dense_ints(Type::i32(), &[], &[value as i64]))
    }

    /// A region of one block, which yields what `fill` gives.
    fn region(
        &mut self,
        loc: Loc,
        arguments: &[Type],
        fill: impl FnOnce(&mut Self, Block) -> Result<Vec<Value>>,
    ) -> Result<Region> {
        let (region, outside) = (self.ed.new_region(), self.ed.point());
        let block = self.ed.add_block(region, arguments.iter().copied());
        self.ed.at(Point::End(block));
        let results = fill(self, block)?;
        let results: Vec<Value> =
            results.into_iter().map(|value| self.by_value(loc, value)).collect();
        tf::Yield.at(loc).operands(results).create(self.ed);
        self.ed.at(outside);
        Ok(region)
    }

    fn by_value(&mut self, loc: Loc, value: Value) -> Value {
        match types::is_ref(value.ty()) {
            true => tf::Identity
                .at(loc)
                .operand(value)
                .result(types::drop_ref(value.ty()))
                .value(self.ed),
            false => value,
        }
    }

    fn predicate(&mut self, loc: Loc, value: Value) -> Value {
        let value = self.values.lookup(value);
        if value.ty() == scalar_bool() { value } else { to_bool(self.ed, loc, value) }
    }

    fn create(&mut self, new: NewOp, regions: Vec<Region>) -> Op {
        let is_stateless = regions
            .iter()
            .flat_map(|region| region.ops())
            .all(|op| op.is(tf::Yield) || op.has_no_effects());
        regions
            .into_iter()
            .fold(new, NewOp::region)
            .attr(sym!("is_stateless"), is_stateless)
            .create(self.ed)
    }

    fn conditional(&mut self, outside: Scope, choice: Value, count: usize, nodes: &[Op]) -> Result {
        let placement = self.placement;
        let branch_of = |scope| {
            let branch = placement.child_toward(outside, scope)?;
            let Step::Branch { index, .. } = placement.step(branch) else { return None };
            Some((index, branch))
        };
        let (mut merges, mut branches) = (Vec::new(), vec![(outside, Vec::new()); count]);
        for &node in nodes {
            match branch_of(placement.place(node).home)
                .or(branch_of(placement.place(node).member).filter(|_| !node.is(Merge)))
            {
                Some((index, branch)) if index < count => {
                    branches[index].0 = branch;
                    branches[index].1.push(node);
                }
                Some(_) => return Err(unsupported(node, "two conditionals overlap")),
                None => merges.push(node),
            }
        }
        // Which input a Merge took is a result only if it is used.
        let results = merges.iter().flat_map(|&merge| data_results(merge));
        let results: Vec<Value> =
            results.filter(|result| result.index() == 0 || !result.is_unused()).collect();
        let loc = merges.first().unwrap_or(&nodes[0]).loc();

        let mut regions = Vec::new();
        for (index, (branch, nodes)) in branches.iter().enumerate() {
            regions.push(self.region(loc, &[], |this, _| {
                this.scope(*branch, nodes)?;
                let is_taken = |input: Value| {
                    placement.live(input).and_then(branch_of).is_some_and(|found| found.0 == index)
                };
                let yielded = |result: &Value| {
                    let merge = result.def().expect("it is a Merge's result");
                    let taken = data_operands(merge).position(is_taken);
                    let taken =
                        taken.ok_or_else(|| unsupported(merge, "two conditionals overlap"))?;
                    Ok(match result.index() {
                        0 => this.values.lookup(merge.operand(taken)),
                        _ => this.integer(loc, taken),
                    })
                };
                results.iter().map(yielded).collect()
            })?);
        }
        let new = if types::drop_ref(choice.ty()).element() == Type::i1() {
            regions.reverse();
            tf::IfRegion.at(loc).operand(self.predicate(loc, choice))
        } else {
            tf::CaseRegion.at(loc).operand(self.values.lookup(choice))
        };
        let op = self.create(
            new.results(results.iter().map(|result| types::drop_ref(result.ty()))),
            regions,
        );
        results.into_iter().zip(op.results()).for_each(|(old, new)| self.values.insert(old, new));
        Ok(())
    }

    fn frame(&mut self, frame: Scope, nodes: &[Op]) -> Result {
        let Some(parts) = Loop::of(self.placement, frame, nodes)? else { return Ok(()) };
        let loc = parts.condition.loc();
        parts.enters.iter().for_each(|enter| self.alias(enter.result(0), enter.operand(0)));
        let carried: Vec<Type> =
            parts.variables.iter().map(|variable| variable.merge.result(0).ty()).collect();
        let bind = |this: &mut Self, block: Block| {
            for (variable, argument) in parts.variables.iter().zip(block.arguments()) {
                this.values.insert(variable.merge.result(0), argument);
            }
        };

        let condition = self.region(loc, &carried, |this, block| {
            bind(this, block);
            this.scope(frame, &parts.header)?;
            Ok(vec![this.predicate(loc, parts.condition.operand(0))])
        })?;
        let body = self.region(loc, &carried, |this, block| {
            bind(this, block);
            this.scope(frame, &parts.repeated)?;
            if let Some(body) = parts.body_scope {
                this.scope(body, &parts.body)?;
            }
            Ok(parts.variables.iter().map(|variable| this.values.lookup(variable.next)).collect())
        })?;

        let initial = parts
            .variables
            .iter()
            .map(|variable| self.values.lookup(variable.first))
            .collect::<Vec<_>>();
        let initial: Vec<Value> =
            initial.into_iter().map(|value| self.by_value(loc, value)).collect();
        // Nothing in the graph says that a variable keeps its shape.
        let new = tf::WhileRegion
            .at(loc)
            .operands(initial)
            .results(carried)
            .attr(sym!("shape_invariant"), Attr::unit());
        let op = self.create(
            new.attr(sym!("parallel_iterations"), parts.parallel_iterations()),
            vec![condition, body],
        );
        for (variable, result) in parts.variables.iter().zip(op.results()) {
            self.values.insert(variable.merge.result(0), result);
        }
        for &exit in &parts.exits {
            let switched = exit.operand(0).def().expect("an Exit follows a Switch").operand(0);
            if switched.def().and_then(started_frame).is_none() {
                return Err(unsupported(exit, "what leaves a loop is not one of its variables"));
            }
            self.alias(exit.result(0), switched);
        }
        Ok(())
    }
}
