//! Moves each run of ops of one dialect into a function. `func` and `glue` ops stay, and so do those
//! in a region of an op of their own dialect.
//!
//! `%a = x.a; %b = x.b(%a)` becomes `%b = call @x1()`, where `@x1` has `dialect = "x"`.

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Block, Editor, HashSet, Op, Point, Result, Traits, Type, Value, sym};
use tfmill_rewrite::outlining::pass_as_arguments;
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_module("tf-group-by-dialect", "Moves the runs of each dialect into functions.", run);

struct Grouper<'a> {
    ed: &'a mut Editor,
    module: Op,
    /// Numbers the functions.
    count: usize,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mixed: Vec<Function> =
        Function::all_in(module).filter(|f| !f.has_attr(sym!("dialect"))).collect();
    let mut grouper = Grouper { ed: cx, module, count: 0 };
    mixed.into_iter().for_each(|function| grouper.regions_of(*function));
    Ok(())
}

impl Grouper<'_> {
    fn regions_of(&mut self, parent: Op) {
        for block in parent.regions().flat_map(|region| region.blocks()) {
            self.block(block, parent.dialect_name());
        }
    }

    fn block(&mut self, block: Block, outer: &str) {
        let is_end = |op: Op| op.has(Traits::TERMINATOR) || op.successors().len() > 0;
        let ops: Vec<Op> = block.ops().filter(|&op| !is_end(op)).collect();
        let runs: Vec<&[Op]> = ops.chunk_by(|a, b| a.dialect_name() == b.dialect_name()).collect();
        let first = self.count;
        for run in runs {
            let is_moved = ![outer, "func", "glue"].contains(&run[0].dialect_name());
            self.count += usize::from(is_moved);
            run.iter().for_each(|&op| self.regions_of(op));
            if is_moved {
                self.outline(run);
            }
        }
        // Upstream spends a number on the end of a block.
        self.count += usize::from(self.count > first || block.last().is_some_and(is_end));
    }

    fn outline(&mut self, run: &[Op]) {
        let (ed, loc, dialect) = (&mut *self.ed, run[0].loc(), run[0].dialect_name());
        let inside: HashSet<Op> = run.iter().flat_map(|op| op.walk()).collect();
        let escapes = |value: &Value| value.users().any(|user| !inside.contains(&user));
        let outputs: Vec<Value> = run.iter().flat_map(|op| op.results()).filter(escapes).collect();
        let types: Vec<Type> = outputs.iter().map(|value| value.ty()).collect();
        let place = Point::after(run[run.len() - 1]);

        let name = self.module.unused_symbol_name(&format!("{dialect}{}", self.count));
        let function = Function::create(ed.at_end(self.module.body()), loc, name, &[], &types);
        ed.set_attr(*function, sym!("dialect"), dialect);
        run.iter().for_each(|&op| ed.move_op(op, Point::End(function.body())));
        let inputs = function.region(0).captures();
        let call = func::call(ed.at(place), loc, function, inputs.iter().copied());
        for (&old, new) in outputs.iter().zip(call.results()) {
            ed.replace_uses_if(old, new, |operand| !inside.contains(&operand.user()));
        }
        func::Return.at(loc).operands(outputs).create(ed.at_end(function.body()));
        pass_as_arguments(ed, function.region(0), &inputs);
        function.sync_signature(ed);
    }
}
