//! Keeps ops from being given a device, by the name of their function or their own. Those chosen
//! get `tac.skip_target_annotation`. Remarks tell what each filter matched.

use regex_lite::Regex;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Editor, LocKind, Op, Result};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::target::{is_conversion, is_work, skip_attr};

pub const PASS: Pass =
    Pass::on_module("tfl-tac-filter", "Exempts ops from being given a device.", run).options(&[
        PassOption::new("skip-functions", "", "A pattern for the functions to exempt."),
        PassOption::new("include-functions", "", "A pattern for those not to exempt after all."),
        PassOption::new("skip-ops", "", "A pattern for the layer names of ops to exempt."),
        PassOption::new("use-test-setting", "false", "Use the patterns of TensorFlow's own tool."),
    ]);

#[derive(Clone, Copy, PartialEq)]
enum Filter {
    SkipFunctions,
    IncludeFunctions,
    SkipOps,
}

/// In the order of applying: each filter, its option, and its pattern under `use-test-setting`.
const FILTERS: [(Filter, &str, &str); 3] = [
    (Filter::SkipFunctions, "skip-functions", "^testFunction"),
    (Filter::IncludeFunctions, "include-functions", "testFunctionInclude"),
    (Filter::SkipOps, "skip-ops", "^test_op"),
];

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let is_preset: bool = cx.option("use-test-setting")?;
    let filters = FILTERS.map(|(filter, option, preset)| {
        (filter, if is_preset { preset } else { cx.text_option(option) }.to_owned())
    });
    for (number, (filter, text)) in
        filters.into_iter().filter(|(_, text)| !text.is_empty()).enumerate()
    {
        let pattern = Regex::new(&text)
            .map_err(|error| module.bare_error(format!("bad pattern {text:?}: {error}")))?;
        let kind = match filter {
            Filter::SkipFunctions => "function filter SKIP_TARGET_ANNOTATION",
            Filter::IncludeFunctions => "function filter INCLUDE_TARGET_ANNOTATION",
            Filter::SkipOps => "op filter",
        };
        cx.emit(module.remark(format!(
            "Tac filter ({number}): filter type: {kind}, filter_pattern: \"{text}\""
        )));
        let matches = Function::all_in(module)
            .filter_map(|function| apply(cx, filter, &pattern, function, number));
        if matches.count() == 0 {
            cx.emit(
                module.remark(format!("Tac filter ({number}) specified but not applied to any op")),
            );
        }
    }
    Ok(())
}

/// `None` if nothing in `function` matches.
fn apply(
    ed: &mut Editor,
    filter: Filter,
    pattern: &Regex,
    function: Function,
    number: usize,
) -> Option<()> {
    let mut ops: Vec<Op> =
        function.walk().filter(|&op| is_work(op) && !is_conversion(op)).collect();
    let remark = if filter == Filter::SkipOps {
        let matches = |kind| matches!(kind, LocKind::Name { name, .. } if pattern.is_match(&name));
        ops.retain(|op| op.loc().walk().any(matches));
        ops.first()?;
        let names: Vec<String> = ops.iter().map(|op| format!("\"{}\"", op.name())).collect();
        format!("all ops filtered by tac filter ({number}): {}", names.join(", "))
    } else {
        pattern.is_match(&function.name()).then(|| format!("filtered by tac filter ({number})"))?
    };
    for op in ops {
        match filter {
            Filter::IncludeFunctions => _ = ed.remove_attr(op, skip_attr()),
            _ => ed.set_attr(op, skip_attr(), Attr::unit()),
        }
    }
    ed.emit(function.remark(remark));
    Some(())
}
