//! Records the result of each call that is to be quantized, with a `tf.DumpTensor`.
//!
//! To compare layer by layer, each call also gets a twin that stays in float. Then the next layers
//! take the quantized result (`int_per_layer`) or that of the twin (`float_per_layer`).

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Diagnostic, Editor, Mapping, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::steps::composite::{self, Method};
use crate::tensorflow::units;

pub const PASS: Pass =
    Pass::on_module("quant-add-dump-tensor-op", "Records the results of quantizable calls.", run)
        .options(&[
            PassOption::new(
                "debugger_type",
                "whole_model",
                "Or int_per_layer, or float_per_layer.",
            ),
            PassOption::new("log-dir-path", "/tmp/dumps", "Where the model writes its records."),
        ]);

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    WholeModel,
    IntPerLayer,
    FloatPerLayer,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mode = match cx.text_option("debugger_type") {
        "whole_model" => Mode::WholeModel,
        "int_per_layer" => Mode::IntPerLayer,
        "float_per_layer" => Mode::FloatPerLayer,
        other => {
            return Err(Diagnostic::error(
                module.loc(),
                format!("'{other}' is not a debugger type"),
            ));
        }
    };
    let folder: String = cx.option("log-dir-path")?;
    for call in module.walk_post_order().rev().filter(|&op| composite::is_marked(op)) {
        record(cx, call, mode, &folder);
    }
    crate::apply(cx, module, &[])
}

fn record(ed: &mut Editor, call: Op, mode: Mode, folder: &str) -> Option<()> {
    let callee = composite::callee(call)?;
    (call.result_count() == 1 && !call.users().any(|user| user.is(tf::DumpTensor))).then_some(())?;
    let (function_name, node_name) = match call.kind() {
        tf::XlaCallModule => (callee.name().to_string(), "_empty_node".to_owned()),
        _ => units::unit_of(call.loc()).map(|unit| (unit.func_name, unit.node_name))?,
    };
    let dump = |ed: &mut Editor, source: Op, kind: &str| {
        (tf::DumpTensor.at(call.loc()).operand(source.result(0)))
            .attr(sym!("enabled"), true)
            .attr(sym!("file_name"), Attr::string(format!("{kind}_tensor_data.pb")))
            .attr(sym!("func_name"), Attr::string(&function_name))
            .attr(sym!("log_dir_path"), Attr::string(format!("{folder}/{}", callee.name())))
            .attr(sym!("node_name"), Attr::string(&node_name))
            .create(ed.after(source))
    };
    if mode == Mode::WholeModel {
        dump(ed, call, "unquantized");
        return Some(());
    }
    let twin = float_twin(ed, call, callee)?;
    if mode == Mode::FloatPerLayer {
        ed.replace_all_uses(call.result(0), twin.result(0));
    }
    dump(ed, call, "quantized");
    dump(ed, twin, "unquantized");
    Some(())
}

fn float_twin(ed: &mut Editor, call: Op, callee: Function) -> Option<Op> {
    let copy = callee.duplicate(ed, &callee.name());
    let twin = ed.after(call).clone_op(call, &mut Mapping::new());
    ed.remove_attr(twin, composite::mark());
    ed.remove_attr(twin, Method::attr());
    ed.set_attr(twin, composite::callee_attr(call)?, copy.symbol());
    if twin.has_attr(sym!("_original_entry_function")) {
        ed.set_attr(twin, sym!("_original_entry_function"), copy.name());
    }
    Some(twin)
}
