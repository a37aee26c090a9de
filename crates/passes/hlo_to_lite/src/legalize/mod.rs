//! Turns `mhlo` ops into the `tfl` or `tf` ops that compute the same. Other ops stay.
//!
//! ```text
//! mhlo.reduce(%x, 0) applies mhlo.add   =>  tfl.sum(%x)           or  tf.Sum(%x)
//! mhlo.add(%x, broadcast_in_dim(%b))    =>  tfl.add(%x, %b)       or  tf.AddV2(%x, %b)
//! ```
//!
//! The two passes recognize the same things. [`Emit`] knows how each target spells the result.

mod control;
mod convolution;
mod driver;
mod elementwise;
mod emit;
mod gather;
mod movement;
mod pooling;
mod products;
mod reductions;
mod rounding;
mod slices;

use emit::{Emit, Target};
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_standard::quant::is_quantized;
use tfmill_ir::{Op, Result, Type, Value, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

pub const TO_LITE: Pass =
    Pass::on_functions("tfl-legalize-hlo", "Turns mhlo ops into tfl ops.", to_lite);
pub const TO_TF: Pass = Pass::on_functions("tf-legalize-hlo", "Turns mhlo ops into tf ops.", to_tf);

fn to_tf(cx: &mut PassContext<'_>, function: Op) -> Result {
    driver::convert(cx, function, Target::Tf, lower);
    Ok(())
}

fn to_lite(cx: &mut PassContext<'_>, function: Op) -> Result {
    // The parts of a formula are dead once it is found, and some have no `tfl` form.
    let formulas = RuleSet::new().with_closure(None, 1, |ed, op| {
        let value = rounding::recognize(&Emit::before(ed, op, Target::Lite), op)?;
        ed.replace_op(op, [value]);
        Some(())
    });
    apply_greedily(cx, function, &formulas, Greedy::BOTTOM_UP);
    mhlo::unfold_splats(cx, function);
    driver::convert(cx, function, Target::Lite, lower);
    match function.walk().find(|&op| must_become_lite(op)) {
        Some(op) => Err(op.bare_error(format_args!(
            "failed to legalize operation '{}' that was explicitly marked illegal",
            op.name()
        ))),
        None => Ok(()),
    }
}

/// A `.tflite` file can hold many StableHLO ops, but not these.
fn must_become_lite(op: Op) -> bool {
    matches!(
        op.kind(),
        mhlo::Dot
            | mhlo::ExponentialMinusOne
            | mhlo::IsFinite
            | mhlo::LogPlusOne
            | mhlo::RoundNearestAfz
    )
}

/// What replaces the results of `op`.
fn lower(e: &Emit<'_>, op: Op) -> Option<Vec<Value>> {
    let is_plain = |ty: Type| ty.rank().is_some() && (e.is_lite() || !is_quantized(ty));
    op.operands().chain(op.results()).all(|value| is_plain(value.ty())).then_some(())?;
    let value = match op.kind() {
        mhlo::Case | mhlo::If | mhlo::While => return control::with_regions(e, op),
        mhlo::CustomCall => return control::custom_call(e, op),
        mhlo::Reduce if op.result_count() == 2 => return reductions::extreme(e, op),
        mhlo::Sort => return reductions::top(e, op),

        mhlo::Constant if !is_quantized(op.ty()) => e.constant(op.attr(sym!("value"))?),
        mhlo::Convolution => convolution::lower(e, op)?,
        mhlo::Divide => pooling::average(e, op).or_else(|| elementwise::lower(e, op))?,
        mhlo::DotGeneral => products::matmul(e, op)?,
        mhlo::Dot if !e.is_lite() => products::matmul(e, op)?,
        mhlo::Fft if e.is_lite() => products::fourier(e, op)?,
        mhlo::Gather => gather::lower(e, op)?,
        mhlo::Reduce => reductions::reduce(e, op)?,
        mhlo::ReduceWindow => reductions::scan(e, op).or_else(|| pooling::maximum(e, op))?,
        mhlo::TorchIndexSelect if !e.is_lite() => gather::index_select(e, op)?,

        mhlo::Broadcast | mhlo::BroadcastInDim | mhlo::DynamicBroadcastInDim => {
            movement::broadcast(e, op)?
        }
        mhlo::Concatenate => e.concatenate(
            &op.operands().to_vec(),
            op.int_attr(sym!("dimension"))?,
            Type::i64(),
            op.ty(),
        ),
        mhlo::DynamicIota => movement::dynamic_iota(e, op)?,
        mhlo::DynamicReshape => e.reshape_by(op.operand(0), op.operand(1), op.ty()),
        mhlo::GetDimensionSize => movement::size(e, op)?,
        mhlo::Iota => movement::iota(e, op.ty(), op.int_attr(sym!("iota_dimension"))? as usize)?,
        mhlo::Reshape => e.reshape(op.operand(0), op.ty().static_shape()?),
        mhlo::Reverse => movement::reverse(e, op)?,
        mhlo::Transpose => e.transpose(op.operand(0), &op.ints_attr(sym!("permutation"))?)?,

        mhlo::DynamicSlice => slices::dynamic(e, op)?,
        mhlo::DynamicUpdateSlice => slices::update(e, op)?,
        mhlo::Pad => slices::pad(e, op)?,
        mhlo::RealDynamicSlice | mhlo::Slice => slices::strided(e, op)?,
        _ => rounding::recognize(e, op).or_else(|| elementwise::lower(e, op))?,
    };
    Some(vec![value])
}
