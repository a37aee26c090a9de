//! Lifts products and gathers into composites, and marks the calls that can be quantized.
//!
//! ```text
//! Relu(BiasAdd(Conv2D(x, w), b))  =>  PartitionedCall(x, w, b) {f = @composite_conv2d_with_bias_and_relu_fn_1}
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantizer::QuantizeCast;
use tfmill_ir::{Attr, DYNAMIC, Editor, NewOp, Op, OpKind, Result, Value, sym};
use tfmill_passes_lowering::quantization::is_real;
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::products::{Core, einsum_letters, has_channels_last};
use super::{OpSet, Scheme, units};
use crate::steps::lift::{Spot, lift_all};
use crate::steps::{CASTS, composite};

pub const PASS: Pass = Pass::on_module(
    "quant-lift-quantizable-spots-as-functions",
    "Moves what one integer kernel can compute into a function.",
    run,
)
.options(&[
    OpSet::option("TF"),
    PassOption::new(
        "float-nodes",
        "test_opt_out",
        "The nodes not to quantize, separated by commas.",
    ),
]);

pub const DYNAMIC_RANGE_PASS: Pass = Pass::on_module(
    "quant-lift-quantizable-spots-as-functions-drq",
    "Moves each op with constant weights into a function.",
    run_for_weights,
)
.options(&[
    OpSet::option("TF"),
    Scheme::option("drq"),
    PassOption::new("min-num-elements-for-weights", "0", "Smaller weights stay in float."),
]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (op_set, float_nodes) = (cx.option(OpSet::NAME)?, cx.list_option("float-nodes"));
    for call in unmark_unless(cx, module, |call, core| has_kernel(call, core.kind, op_set)) {
        for op in composite::callee(call).into_iter().flat_map(|callee| callee.walk_post_order()) {
            cx.remove_attr(op, sym!("attr_map"));
        }
    }
    lift_all(cx, module, fused_spot, |ed, spot, function, core| {
        let is_excluded =
            units::unit_of(core.loc()).is_some_and(|unit| float_nodes.contains(&unit.node_name));
        let is_marked = !is_excluded && has_kernel(spot.core, spot.core.kind(), op_set);
        match is_marked {
            true => list_attrs(ed, core),
            false => _ = ed.remove_attr(core, sym!("attr_map")),
        }
        call(spot, function, is_marked)
    })
}

fn run_for_weights(cx: &mut PassContext<'_>, module: Op) -> Result {
    let scheme: Scheme = cx.option(Scheme::NAME)?;
    let fewest: usize = cx.option("min-num-elements-for-weights")?;
    let weights = |op: Op| op.operands().get(Core::of(op)?.weights());
    let find = |op: Op| {
        lone_spot(op).filter(|_| !op.is(tf::Einsum) && weights(op).is_some_and(is_constant))
    };
    let is_worthwhile = |op: Op, core: &Core| {
        let is_large = |x: Value| is_real(x) && x.ty().element_count() >= Some(fewest);
        let has_kernel =
            scheme == Scheme::WeightOnly || !matches!(core.kind, tf::Conv3D | tf::BatchMatMulV2);
        has_kernel && op.operands().get(core.weights()).is_some_and(is_large)
    };
    unmark_unless(cx, module, is_worthwhile);
    lift_all(cx, module, find, |ed, spot, function, core| {
        list_attrs(ed, core);
        call(spot, function, Core::of(core).is_some_and(|core| is_worthwhile(spot.core, core)))
    })
}

/// Calls that were lifted earlier must meet the same conditions as new ones. Gives those that fail.
fn unmark_unless(ed: &mut Editor, module: Op, qualifies: impl Fn(Op, &Core) -> bool) -> Vec<Op> {
    let fails = |&call: &Op| Core::of_call(call).is_some_and(|core| !qualifies(call, core));
    let calls = Vec::from_iter(module.walk().filter(|&op| composite::is_marked(op)).filter(fails));
    calls.iter().for_each(|&call| _ = ed.remove_attr(call, composite::mark()));
    calls
}

fn call(spot: &Spot, function: Function, is_marked: bool) -> NewOp {
    let loc = units::unit_loc(spot.core.loc()).unwrap_or(spot.core.loc());
    composite::partitioned_call(loc, function.name(), &spot.inputs)
        .optional_attr(composite::mark(), is_marked.then(|| Attr::string(composite::QUANTIZABLE)))
}

/// Says in `attr_map` which attributes a quantized function takes over.
fn list_attrs(ed: &mut Editor, op: Op) {
    let names = Core::of(op).map_or(&[][..], |core| core.attrs).iter().enumerate();
    let names = names.filter(|(_, name)| op.has_attr((**name).into()));
    let earlier = op.str_attr(sym!("attr_map")).map(str::to_owned);
    let entries: Vec<String> =
        earlier.into_iter().chain(names.map(|(index, name)| format!("{index}:{name}"))).collect();
    if !entries.is_empty() {
        ed.set_attr(op, sym!("attr_map"), Attr::string(entries.join(",")));
    }
}

fn is_constant(x: Value) -> bool {
    x.constant().is_some()
}

fn lone_spot(op: Op) -> Option<Spot> {
    let core = Core::of(op).filter(|_| has_channels_last(op))?;
    let is_supported = match op.kind() {
        tf::Einsum => einsum_letters(op).is_some(),
        tf::GatherV2 => is_constant(op.operand(0)),
        _ => true,
    };
    is_supported.then(|| Spot { name: core.name.into(), inputs: op.operands().to_vec(), core: op })
}

fn fused_spot(root: Op) -> Option<Spot> {
    let (mut op, mut parts, mut extra) = (root, Vec::new(), Vec::new());
    if matches!(op.kind(), tf::Relu | tf::Relu6) {
        parts.push(if op.is(tf::Relu) { "relu" } else { "relu6" });
        op = op.operand(0).def()?;
    }
    if op.is(tf::BiasAdd) && has_channels_last(op) {
        parts.insert(0, "bias");
        extra.push(op.operand(1));
        op = op.operand(0).def()?;
        if op.is(tf::Reshape) {
            parts.insert(0, "reshape");
            extra.push(op.operand(1));
            op = op.operand(0).def_of(tf::MatMul)?;
        }
    }
    let mut spot = lone_spot(op).filter(|_| op == root || !op.is(tf::GatherV2))?;
    if !parts.is_empty() {
        spot.name += &format!("_with_{}", parts.join("_and_"));
    }
    spot.inputs.extend(extra);
    Some(spot)
}

/// `op` is of that kind, or calls a composite with the same first operands.
fn has_kernel(op: Op, kind: OpKind, op_set: OpSet) -> bool {
    let has_fixed_filter = || {
        let rounded = CASTS.levels_behind(op.operand(1)).and_then(|x| x.def_of(QuantizeCast));
        is_constant(rounded.map_or(op.operand(1), |quantizer| quantizer.operand(0)))
    };
    let has_known_channels =
        || op.operand(0).ty().shape().and_then(<[i64]>::last).is_some_and(|&size| size != DYNAMIC);
    op.operand_count() >= 2
        && op.results().get(0).is_some_and(is_real)
        && match (kind, op_set) {
            (tf::DepthwiseConv2dNative, OpSet::Xla) => false,
            (tf::Conv2D | tf::Conv3D, OpSet::Xla) => has_fixed_filter() && has_known_channels(),
            (tf::BatchMatMulV2 | tf::Einsum | tf::MatMul, OpSet::Xla) => has_fixed_filter(),
            (tf::BatchMatMulV2 | tf::Conv3D | tf::Einsum | tf::GatherV2, OpSet::Uniform) => false,
            _ => true,
        }
}
