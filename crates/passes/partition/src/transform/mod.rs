//! Rewrites ops into ones that a device runs, or runs better. Values do not change.

mod layers;
mod pieces;

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Loc, Op, OpKind, Result, Rule, Type, Value, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::Device;
use crate::target::is_constant;

pub const FOR_GPU: Pass =
    Pass::on_functions("tfl-device-transform-gpu", "Rewrites ops for GPUs.", for_gpu);

pub const FOR_NNAPI: Pass =
    Pass::on_functions("tfl-device-transform-nnapi", "Rewrites ops for NNAPI.", |cx, function| {
        transform(cx, function, Device::Nnapi);
        Ok(())
    });

const SHARED: &[Rule] = &[
    rule(tfl::Pack, pieces::pack_to_concatenation),
    rule(tfl::SquaredDifference, layers::expand_squared_difference),
];

/// Its tensors are images, so most ops want four dimensions.
const GPU: &[Rule] = &[
    rule(tfl::Concatenation, pieces::concatenate_in_4d),
    rule(tfl::Conv2D, layers::ensure_bias),
    rule(tfl::FullyConnected, layers::fully_connected_to_convolution),
    rule(tfl::Slice, |ed, slice| pieces::slice_in_4d(ed, slice, tfl::Const)),
    rule(tfl::Split, pieces::split_to_slices),
    rule(tfl::SplitV, pieces::split_to_slices),
    rule(tfl::Sub, layers::broadcast_sub_to_add),
];

const NNAPI: &[Rule] = &[rule(tfl::Mean, layers::mean_to_pool)];

/// As a pass of its own, TensorFlow's leaves these as `tf` ops for `-tfl-legalize-tf` to finish.
const UNLEGALIZED: &[Rule] = &[
    rule(tfl::SquaredDifference, layers::squared_difference_to_tf).benefit(2),
    rule(tfl::Slice, |ed, slice| pieces::slice_in_4d(ed, slice, tf::Const)).benefit(2),
];

fn for_gpu(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(
        cx,
        function,
        &RuleSet::new().with(SHARED).with(GPU).with(UNLEGALIZED),
        Greedy::BOTTOM_UP,
    );
    Ok(())
}

pub fn transform(ed: &mut Editor, function: Op, device: Device) {
    let own = match device {
        Device::Cpu => return hoist_constants(ed, function),
        Device::Gpu => GPU,
        Device::Nnapi => NNAPI,
    };
    apply_greedily(ed, function, &RuleSet::new().with(SHARED).with(own), Greedy::BOTTOM_UP);
}

/// As the greedy driver would, but without merging: equal constants may be separate LSTM states.
fn hoist_constants(ed: &mut Editor, function: Op) {
    let Some(first_work) = function.region(0).ops().find(|&op| !is_constant(op)) else { return };
    let late =
        std::iter::successors(Some(first_work), |op| op.next()).filter(|&op| is_constant(op));
    late.collect::<Vec<_>>().into_iter().for_each(|constant| ed.move_before(constant, first_work));
}

/// A constant of this kind with a list of 32-bit integers.
fn integers(ed: &mut Editor, kind: OpKind, loc: Loc, values: &[i64]) -> Value {
    let shape = [values.len() as i64];
    let value = Attr::dense_ints(Type::int(32), &shape, values);
    kind.at(loc).attr(sym!("value"), value).result(Type::tensor(&shape, Type::int(32))).value(ed)
}

fn reshape(ed: &mut Editor, loc: Loc, value: Value, shape: &[i64]) -> Value {
    let sizes = integers(ed, tfl::Const, loc, shape);
    tfl::Reshape.at(loc).operands([value, sizes]).result(value.ty().with_shape(shape)).value(ed)
}

fn int32(value: i64) -> Attr {
    Attr::int(value, Type::int(32))
}

fn activation() -> tfmill_ir::Name {
    sym!("fused_activation_function")
}
