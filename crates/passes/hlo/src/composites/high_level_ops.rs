//! Carries the `chlo` ops that XLA has kernels for through StableHLO, and restores them.
//!
//! ```text
//! chlo.erf %x  <=>  stablehlo.custom_call @mhlo.erf(%x) {mhlo.attributes = {}, mhlo.version = 1}
//!              <=>  stablehlo.composite "chlo.erf" %x {decomposition = @chlo.erf.impl, version = 1}
//! ```

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Attr, Dict, Editor, Mapping, NewOp, Op, OpKind, Result, Visibility, sym};
use tfmill_rewrite::outlining::FunctionNames;
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PRESERVE: Pass = Pass::on_module(
    "stablehlo-ext-chlo-preserve-high-level-ops",
    "Wraps the chlo ops that XLA has kernels for.",
    preserve,
)
.options(&[PassOption::new(
    "use-custom-call-encoding",
    "true",
    "Make custom calls, not composites.",
)]);

pub const RECOMPOSE: Pass = Pass::on_module(
    "stablehlo-ext-chlo-recompose-ops",
    "Restores the chlo ops that travelled as custom calls or composites.",
    recompose,
);

const NAMES: [&str; 9] =
    ["acos", "acosh", "asin", "asinh", "atanh", "cosh", "erf", "sinh", "top_k"];

fn call_target(name: &str) -> String {
    format!("mhlo.{}", name.replace('_', ""))
}

fn preserve(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (as_calls, mut names) = (cx.option("use-custom-call-encoding")?, FunctionNames::default());
    let is_kept = |op: &Op| op.dialect_name() == "chlo" && NAMES.contains(&op.info().short_name());
    for op in module.walk_post_order().filter(is_kept) {
        let wrapper =
            if as_calls { custom_call(op) } else { composite(cx, module, op, &mut names) };
        wrapper.operands(op.operands()).replace(cx, op);
    }
    Ok(())
}

fn custom_call(op: Op) -> NewOp {
    (hlo::CustomCall.at(op.loc()))
        .attr(sym!("call_target_name"), call_target(op.info().short_name()))
        .attr(sym!("mhlo.attributes"), op.attrs().as_attr())
        .attr(sym!("mhlo.version"), 1i64)
}

fn composite(ed: &mut Editor, module: Op, op: Op, names: &mut FunctionNames) -> NewOp {
    let name = names.unique(module, &format!("{}.impl", op.name()));
    let (inputs, outputs) = (op.operands().type_vec(), op.results().type_vec());
    let function = Function::create(ed.at_end(module.body()), op.loc(), name, &inputs, &outputs);
    ed.set_visibility(*function, Visibility::Private);
    let copy = ed.at_end(function.body()).clone_op(op, &mut Mapping::new());
    ed.set_operands(copy, function.arguments());
    func::Return.at(op.loc()).operands(copy.results()).create(ed);
    super::composite(op.loc(), op.name(), op.attrs(), function.symbol()).attr(sym!("version"), 1i32)
}

fn recompose(cx: &mut PassContext<'_>, module: Op) -> Result {
    for op in module.walk_post_order() {
        if let Some((kind, attrs)) = wrapped(op) {
            kind.at(op.loc()).operands(op.operands()).attrs(attrs).replace(cx, op);
        }
    }
    Ok(())
}

fn wrapped(op: Op) -> Option<(OpKind, Dict)> {
    let (name, attrs) = match op.kind() {
        hlo::Composite => (super::name_of(op).strip_prefix("chlo.")?, super::attributes_of(op)),
        hlo::CustomCall => {
            let target = op.str_attr(sym!("call_target_name"))?;
            let attrs =
                op.attr(sym!("mhlo.attributes")).and_then(Attr::as_dict).unwrap_or_default();
            (NAMES.into_iter().find(|name| call_target(name) == target)?, attrs)
        }
        _ => return None,
    };
    // `chlo.top_k` cannot find the smallest.
    (NAMES.contains(&name) && attrs.get(sym!("largest")) != Some(false.into())).then_some(())?;
    Some((OpKind::listed(&format!("chlo.{name}"))?, attrs))
}
