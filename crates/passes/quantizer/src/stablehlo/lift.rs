//! Lifts products with their bias and activation, sums, and gathers from constants.
//!
//! ```text
//! maximum(add(convolution(x, w), broadcast(b)), 0)
//!     =>  XlaCallModule(x, w, b) {_entry_function = @composite_conv_with_bias_and_relu_fn_1}
//! ```

use tfmill_dialect_hlo::{shape, stablehlo as hlo};
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Diagnostic, Editor, NewOp, Op, Result, Value, sym};
use tfmill_passes_lowering::call_module;
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::steps::composite::{self, Method};
use crate::steps::lift::{Spot, lift_all};

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-lift-quantizable-spots-as-functions",
    "Moves what one integer kernel can compute into a function.",
    |cx, module| lift_all(cx, module, find, |ed, spot, function, _| call(ed, spot, function)),
);

pub const WITH_SPECS_PASS: Pass = Pass::on_module(
    "stablehlo-test-lift-quantizable-spots-as-functions-with-quantization-specs",
    "Lifts quantizable spots, and says how to quantize each.",
    run_with_specs,
)
.options(&[PassOption::new(
    "quantization-specs",
    "empty",
    "Or disable-all-dot-general, static-range-ptq-to-all, static-range-ptq-to-compute-heavy, \
     or static-range-ptq, which also scales convolutions by channel.",
)]);

const STATIC_RANGE: &str = "static_range_ptq { }";

fn run_with_specs(cx: &mut PassContext<'_>, module: Op) -> Result {
    let method: fn(Op) -> Option<String> = match cx.text_option("quantization-specs") {
        "empty" => |_| None,
        "disable-all-dot-general" => {
            |core| core.is(hlo::DotGeneral).then(|| "no_quantization { }".into())
        }
        "static-range-ptq-to-all" => |_| Some(STATIC_RANGE.into()),
        "static-range-ptq-to-compute-heavy" => {
            |core| (!core.is(hlo::Add)).then(|| STATIC_RANGE.into())
        }
        "static-range-ptq" => by_channel,
        other => return Err(Diagnostic::error(module.loc(), format!("'{other}' names no specs"))),
    };
    lift_all(cx, module, find, |ed, spot, function, core| {
        call(ed, spot, function).optional_attr(Method::attr(), method(core).map(Attr::string))
    })
}

fn by_channel(core: Op) -> Option<String> {
    match core.kind() {
        hlo::Add => None,
        hlo::Convolution => Some(format!(
            "static_range_ptq {{ input_quantized_types {{ key: 1 value {{ dimension_specs {{ dimension: {} }} }} }} }}",
            super::channel_axis(core)?
        )),
        _ => Some(STATIC_RANGE.into()),
    }
}

fn call(ed: &mut Editor, spot: &Spot, function: Function) -> NewOp {
    ed.set_attr(function.op(), sym!("_from_xla_call_module"), Attr::unit());
    (call_module::opened(function, &["CPU"]).operands(spot.inputs.iter().copied()))
        .attr(sym!("_original_entry_function"), function.name())
        .attr(composite::mark(), Attr::string(composite::QUANTIZABLE))
}

fn find(root: Op) -> Option<Spot> {
    let alone =
        |name: &str| Spot { name: name.into(), inputs: root.operands().to_vec(), core: root };
    let is_nested = || root.parent().is_some_and(|parent| parent.dialect_name() == "stablehlo");
    product_spot(root).or_else(|| match root.kind() {
        hlo::Add if !is_nested() => Some(alone("add")),
        hlo::Gather if is_constant(root.operand(0)) => Some(alone("gather")),
        _ => None,
    })
}

fn is_constant(x: Value) -> bool {
    x.def_of(hlo::Constant).is_some()
}

fn is_splat(x: Value, number: f64) -> bool {
    is_constant(x) && x.constant_tensor().and_then(|x| x.splat_value()) == Some(number)
}

/// What `x` spreads to the shape that `model` has at run time.
fn spread_like(x: Value, model: Value) -> Option<Value> {
    let broadcast = x.def_of(hlo::DynamicBroadcastInDim)?;
    (broadcast.operand(1).def_of(shape::ShapeOf)?.operand(0) == model).then(|| broadcast.operand(0))
}

fn product_spot(root: Op) -> Option<Spot> {
    let (mut op, mut parts, mut is_dynamic) = (root, Vec::new(), false);
    if op.is(hlo::Maximum) {
        let spread = spread_like(op.operand(1), op.operand(0));
        is_splat(spread.unwrap_or(op.operand(1)), 0.0).then_some(())?;
        is_dynamic = spread.is_some();
        parts.push("relu");
        op = op.operand(0).def()?;
    } else if op.is(hlo::Clamp) && is_splat(op.operand(0), 0.0) && is_splat(op.operand(2), 6.0) {
        parts.push("relu6");
        op = op.operand(1).def()?;
    }

    let mut bias = None;
    if op.is(hlo::Add) {
        let [sum, addend] = op.operand_array()?;
        let spread = spread_like(addend, sum);
        let fixed = addend.def_of(hlo::BroadcastInDim).map(|broadcast| broadcast.operand(0));
        bias = Some(spread.or(fixed).unwrap_or(addend));
        bias.filter(|&bias| is_constant(bias))?;
        is_dynamic |= spread.is_some();
        parts.insert(0, if bias == Some(addend) { "bias_same_shape" } else { "bias" });
        op = sum.def()?;
    }

    super::is_product(op).then_some(())?;
    let mut name = String::from(if op.is(hlo::Convolution) { "conv" } else { "dot_general" });
    if !parts.is_empty() {
        name +=
            &format!("_with_{}{}", parts.join("_and_"), if is_dynamic { "_dynamic" } else { "" });
    }
    Some(Spot { name, inputs: op.operands().chain(bias).collect(), core: op })
}
