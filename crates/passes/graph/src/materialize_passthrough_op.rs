//! Replaces each `tf.MlirPassthroughOp` with the code that it holds as text.
//!
//! `"tf.MlirPassthroughOp"(%x) {mlir_module = "func.func @main(%a) { return neg(%a) }"}` becomes
//! `neg(%x)`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Block, Editor, Mapping, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_syntax::{ParseOptions, parse_module};

pub const PASS: Pass = Pass::on_functions(
    "tf-materialize-passthrough-op",
    "Replaces each `tf.MlirPassthroughOp` with the function that it holds as text.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let ops: Vec<Op> = function.walk().filter(|op| op.is(tf::MlirPassthroughOp)).collect();
    ops.into_iter().try_for_each(|op| embedded_body(op).map(|body| inline(cx, op, body)))
}

fn embedded_body(op: Op) -> Result<Block> {
    let text = op.attr(sym!("mlir_module")).and_then(|text| text.as_bytes()).unwrap_or_default();

    let options = ParseOptions { allow_unregistered_dialects: true, ..ParseOptions::default() };
    let module = parse_module(text, "-", &options)
        .and_then(|module| tfmill_ir::verify(module).pop().map_or(Ok(module), Err))
        .map_err(|cause| {
            op.bare_error("could not parse attached MLIR module")
                .with_note(cause.loc, &cause.message)
        })?;
    let main = module.lookup_symbol(sym!("main")).and_then(Function::new).ok_or_else(|| {
        op.bare_error("MLIR Opaque Op expects a main() entry point in the module")
    })?;
    let counts = [
        ("arguments", main.inputs().len(), op.operand_count()),
        ("results", main.outputs().len(), op.result_count()),
    ];
    if let Some((what, of_main, of_op)) = counts.into_iter().find(|(_, a, b)| a != b) {
        return Err(op.bare_error(format!(
            "mismatch between MLIR Opaque Op number of {what} ({of_op}) and main() entry point \
             in the module ({of_main})"
        )));
    }
    main.region(0).only_block().ok_or_else(|| {
        op.bare_error("MLIR Opaque Op expects a main() entry point with a single block")
    })
}

fn inline(ed: &mut Editor, op: Op, body: Block) {
    let mut mapping = Mapping::new();
    mapping.insert_all(body.arguments(), op.operands());
    for inner in body.body_ops() {
        ed.before(op).clone_op(inner, &mut mapping);
    }
    let results = body.last().into_iter().flat_map(|exit| exit.operands());
    ed.replace_op(op, results.map(|result| mapping.lookup(result)));
}
