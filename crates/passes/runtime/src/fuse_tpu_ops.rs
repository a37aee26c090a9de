//! Fuses the compilation of a TPU program with its execution on every core.
//!
//! ```mlir
//! %status, %program = "tf._TPUCompileMlir"(%shape)
//! "tf.TPUCompileSucceededAssert"(%status)
//! %y = "tf.TPUExecute"(%x, %program)
//! ```
//! becomes `%key, %y = "tf.TPUCompileMlirAndExecute"(%x)`. The fused op shards its own inputs, so it
//! takes them from before their splits.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, HashSet, Op, Result, Type, Value, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::build::earliest;

pub const PASS: Pass = Pass::on_functions(
    "tfrt-fuse-tpu-compile-and-execute-ops",
    "Fuses the compilation and execution of TPU programs.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let mut absorbed = Vec::new();
    for compile in function.walk().filter(|op| op.is(tf::_TPUCompileMlir)).collect::<Vec<_>>() {
        fuse(cx, compile, &mut absorbed)?;
    }
    for bounds in absorbed.into_iter().filter(|op| !op.is_erased()) {
        cx.replace_op(bounds, [bounds.operand(0)]);
    }
    Ok(())
}

/// Adds to `absorbed` the `tf.SetStaticDimensionBounds` ops whose bounds the fused op has taken.
fn fuse(ed: &mut Editor, compile: Op, absorbed: &mut Vec<Op>) -> Result {
    let programs = compile.result_group(1);
    let cores: Vec<Op> =
        programs.clone().flat_map(Value::users).filter(|op| op.is(tf::TPUExecute)).collect();
    if cores.is_empty() || cores.iter().any(|core| core.block() != compile.block()) {
        return Ok(());
    }
    let first = earliest(cores.iter().copied()).unwrap_or(cores[0]);
    let checks: Vec<Op> = compile.result(0).users().collect();
    ensure!(
        compile,
        checks.iter().all(|op| op.is(tf::TPUCompileSucceededAssert)),
        "has a status that is used for more than an assertion"
    );
    let arity = |op: Op| (op.operand_count(), op.result_count());
    ensure!(
        compile,
        cores.len() == programs.len() && cores.iter().all(|&core| arity(core) == arity(first)),
        "must have each of its programs executed once, with equally many inputs and outputs"
    );
    let is_sharded =
        |index| cores.iter().filter(|core| !core.result(index).is_unused()).count() > 1;
    ensure!(
        first,
        !(0..first.result_count()).any(is_sharded),
        "has an output that is used from several cores"
    );

    let (mut arguments, mut shapes, mut bounded) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..first.operand_count() - 1 {
        let whole = unsplit(cores.iter().map(|core| core.operand(index)).collect());
        let whole = whole.ok_or_else(|| {
            first.error(format!(
                "has an input {index} that is neither shared nor split among the cores"
            ))
        })?;
        let bounds = whole.def_of(tf::SetStaticDimensionBounds);
        arguments.push(bounds.map_or(whole, |op| op.operand(0)));
        shapes.extend(bounds.map(|op| op.operand(1)));
        bounded.extend(bounds.map(|_| index as i32));
        absorbed.extend(bounds);
    }
    checks.into_iter().for_each(|check| ed.erase(check));
    let hosts = waiting_for_key(compile, first);
    let needs_host = |value: &Value| value.def().is_some_and(|def| hosts.contains(&def));
    ensure!(
        first,
        !arguments.iter().chain(&shapes).any(needs_host),
        "has an input that depends on its own program"
    );

    let sizes = [arguments.len() as i64, shapes.len() as i64];
    let producer = first.attr(sym!("_producer_name")).unwrap_or_else(|| "default".into());
    let fused = (tf::TPUCompileMlirAndExecute.at(first.loc()).operands(arguments).operands(shapes))
        .result(compile.result(1).ty())
        .results(first.results().types())
        .optional_attr(sym!("metadata"), compile.attr(sym!("metadata")))
        .optional_attr(sym!("mlir_module"), compile.attr(sym!("mlir_module")))
        .attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::i32(), &sizes))
        .attr(sym!("operands_with_static_shape"), Attr::array(bounded))
        .attr(sym!("producer_name"), producer)
        .create(ed.before(first));
    hosts.into_iter().for_each(|op| ed.move_before(op, first));
    cores.into_iter().for_each(|core| ed.replace_op(core, fused.results().skip(1)));
    programs.for_each(|program| ed.replace_all_uses(program, fused.result(0)));
    ed.erase(compile);
    Ok(())
}

/// The value that all of `parts` are, or were split from.
fn unsplit(mut parts: Vec<Value>) -> Option<Value> {
    let source = |part: &Value| match part.def()? {
        split if split.is(tf::Split) => Some(split.operand(1)),
        split if split.is(tf::XlaSplitND) => Some(split.operand(0)),
        _ => None,
    };
    while parts.iter().any(|&part| part != parts[0]) {
        parts = parts.iter().map(source).collect::<Option<_>>()?;
    }
    parts.first().copied()
}

/// The ops before `execute` that depend on the program's key, such as transfers from the host.
fn waiting_for_key(compile: Op, execute: Op) -> Vec<Op> {
    let mut late: HashSet<Value> = compile.results().collect();
    let between = std::iter::successors(compile.next(), |op| op.next());
    let is_late = |op: &Op| {
        let is_late = op.walk().flat_map(Op::operands).any(|value| late.contains(&value));
        late.extend(op.results().filter(|_| is_late));
        is_late
    };
    between.take_while(|&op| op != execute).filter(is_late).collect()
}
