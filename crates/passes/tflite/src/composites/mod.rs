//! Replaces the body of a function that says what it implements with the op that does the same.
//!
//! ```text
//! func @f(%table, %ids) attributes {tf._implements = "embedding_matmul"} { one_hot, matmul... }
//!     =>  func @f(%table, %ids) { tfl.embedding_lookup(%ids, %table) }
//! ```
//!
//! A function that does not fit its label gets a warning, and stays as it is.

mod custom;
mod keras_lstm;
mod lstm_cell;
mod text;
mod vision;

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::types;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Dict, Editor, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::build::Build;

pub const PASS: Pass = Pass::on_module(
    "tfl-prepare-composite-funcs-tf",
    "Replaces labelled functions with single ops.",
    run,
)
.options(&[PassOption::new("fuse-tftext", "false", "Also replaces the functions of TF.Text.")]);

/// The error is the text of a warning.
type Fused<T = ()> = Result<T, String>;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let fuses_text: bool = cx.option("fuse-tftext")?;
    let callers = module.symbol_users();
    for function in Function::all_in(module) {
        let outcome = match (label(function), function.str_attr(sym!("tf.api_implements"))) {
            (Some((name, options)), _) if options.contains(sym!("tfl_fusable_op")) => {
                custom::fuse_labelled(cx, function, name, options)?;
                Ok(())
            }
            (Some((name, options)), _) if fuses_text && name.starts_with("tftext:") => {
                text::fuse(cx, function, name, options)
            }
            (Some((name, options)), _) => fuse(cx, function, name, options),
            (None, Some(name)) => {
                let calls = callers.get(&function.name()).map_or(&[][..], Vec::as_slice);
                keras_lstm::fuse(cx, function, name, calls)
            }
            (None, None) => Ok(()),
        };
        if let Err(reason) = outcome {
            cx.emit(function.warning(reason));
        }
    }
    Ok(())
}

fn label(function: Function) -> Option<(&'static str, Dict)> {
    let label = function.attr(sym!("tf._implements"))?;
    match types::as_func(label) {
        Some((name, options)) => Some((name.as_str(), options)),
        None => Some((label.as_str()?, Dict::empty())),
    }
}

fn fuse(ed: &mut Editor, function: Function, name: &str, options: Dict) -> Fused {
    match name {
        "embedding_matmul" => embedding(ed, function),
        "LSTMCellSimple" => lstm_cell::fuse(ed, function, false),
        "LayerNormalizedLstmCellSimple" => lstm_cell::fuse(ed, function, true),
        "non_max_suppression_padded_v2" => vision::suppression(ed, function),
        "TFLite_Detection_PostProcess" => vision::detection(ed, function, options),
        "addons:MaxUnpooling2D" => vision::unpooling(ed, function, options),
        "addons:DenseImageWarp" => vision::image_warp(ed, function),
        _ => Ok(()),
    }
}

fn embedding(ed: &mut Editor, function: Function) -> Fused {
    let complaint =
        |what| format!("Invalid number of {what} in the embedding matmul composite function");
    require(function.inputs().len() == 2, complaint("arguments"))?;
    require(function.outputs().len() == 1, complaint("results"))?;
    relabel(ed, function, "embedding_lookup");
    replace_body(ed, function, |b, arguments| {
        let lookup = b.op(tfl::EmbeddingLookup, &[arguments[1], arguments[0]]);
        vec![b.typed(lookup, function.outputs()[0])]
    });
    Ok(())
}

fn require(condition: bool, warning: impl Into<String>) -> Fused {
    if condition { Ok(()) } else { Err(warning.into()) }
}

fn require_counts(function: Function, name: &str, arguments: usize, results: usize) -> Fused {
    let (given, made) = (function.inputs().len(), function.outputs().len());
    require(given == arguments, format!("Invalid number of arguments to {name}: {given}"))?;
    require(made == results, format!("Invalid number of results from {name}: {made}"))
}

fn relabel(ed: &mut Editor, function: Function, name: &str) {
    ed.set_attr(*function, sym!("tf._implements"), name);
}

/// `fill` gets the new arguments, and gives the values to return.
fn replace_body(
    ed: &mut Editor,
    function: Function,
    fill: impl FnOnce(&Build<'_>, &[Value]) -> Vec<Value>,
) {
    let region = function.region(0);
    let old: Vec<_> = region.blocks().collect();
    old.into_iter().rev().for_each(|block| ed.erase_block(block));
    let body = ed.add_block(region, function.inputs().iter().copied());
    let end = func::Return.at(function.loc()).create(ed.at_end(body));
    let results = fill(&Build::plain(ed, end), &body.arguments().to_vec());
    ed.set_operands(end, results);
}
