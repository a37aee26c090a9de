//! The ops that take several primitives.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Tensor, sym};
use tfmill_semantics::{CompareOp, Prim, Reducer, Tensors, UnaryOp};

use crate::Result;
use crate::math::{Math, apply};
use crate::shared::detection::Suppression;
use crate::shared::quantization::fake_quantize;
use crate::shared::{arrays, images, signals};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensors>> {
    let float = |name| op.float_attr(name).ok_or("an attribute is missing");
    let int = |name| op.int_attr(name).unwrap_or(0);
    let result = match op.kind() {
        tfl::Relu0To1 => x[0].clamped(0.0, 1.0)?,
        tfl::Relu1 => x[0].clamped(-1.0, 1.0)?,
        tfl::HardSwish => {
            x[0].shifted(3.0)?.map(UnaryOp::Relu6)?.times(&x[0])?.scaled(1.0 / 6.0)?
        }
        tfl::Gelu => gelu(&x[0], op.flag(sym!("approximate")))?,
        tfl::PRelu => {
            let is_positive = x[0].compared(CompareOp::GreaterEqual, &x[0].number(0.0)?)?;
            apply(Prim::Select, [&is_positive, &x[0], &x[0].times(&x[1])?])?
        }
        tfl::Softmax => apply(Prim::Softmax { log: false }, [&x[0].scaled(float(sym!("beta"))?)?])?,
        tfl::L2Normalization => {
            const LEAST_NORM: f64 = 1e-6;
            let norm =
                x[0].map(UnaryOp::Square)?.reduced(Reducer::Sum, &[-1])?.map(UnaryOp::Sqrt)?;
            x[0].over(&norm.clamped(LEAST_NORM, f64::INFINITY)?)?
        }
        tfl::FakeQuant => {
            let range = [&x[0].number(float(sym!("min"))?)?, &x[0].number(float(sym!("max"))?)?];
            fake_quantize(&x[0], range, int(sym!("num_bits")), false)?
        }
        tfl::LocalResponseNormalization => images::local_response(op, &x[0], int(sym!("radius")))?,
        tfl::ResizeBilinear => images::resize(op, &x[0], &x[1], true)?,
        tfl::ResizeNearestNeighbor => images::resize(op, &x[0], &x[1], false)?,
        tfl::SpaceToBatchNd => images::space_to_batch(&x[0], &x[1].ints()?, &x[2].ints()?)?,
        tfl::BatchToSpaceNd => images::batch_to_space(&x[0], &x[1].ints()?, &x[2].ints()?)?,
        tfl::SpaceToDepth => images::space_to_depth(op, &x[0])?,
        tfl::DepthToSpace => images::depth_to_space(op, &x[0])?,

        tfl::Select => arrays::select_rows(&x[0], &x[1], &x[2])?,
        tfl::ReverseSequence => arrays::reverse_sequence(op, &x[0], &x[1])?,
        tfl::MatrixDiag => arrays::from_diagonal(&x[0], &x[0].number(0.0)?)?,
        tfl::MatrixSetDiag => arrays::set_diagonal(&x[0], &x[1])?,
        tfl::Bucketize => arrays::bucketize(op, &x[0])?,
        tfl::SparseToDense => arrays::sparse_to_dense(x)?,
        tfl::SegmentSum => arrays::sorted_segments(Reducer::Sum, &x[0], &x[1], None)?,
        tfl::RFFT2d => signals::of_real(&x[0], &x[1].ints()?)?,
        tfl::NonMaxSuppressionV4 | tfl::NonMaxSuppressionV5 => return suppress(op, x).map(Some),
        _ => return Ok(None),
    };
    Ok(Some(Tensors::from_elem(result, 1)))
}

fn gelu(x: &Tensor, is_approximate: bool) -> Result<Tensor> {
    let twice_the_share = if is_approximate {
        let cubic = x.map(UnaryOp::Square)?.scaled(0.044_715)?.shifted(1.0)?.times(x)?;
        cubic.scaled(FRAC_2_PI.sqrt())?.map(UnaryOp::Tanh)?.shifted(1.0)?
    } else {
        x.scaled(-FRAC_1_SQRT_2)?.map(UnaryOp::Erfc)?
    };
    twice_the_share.times(x)?.scaled(0.5)
}

/// The runtime always pads its results.
fn suppress(op: Op, x: &[Tensor]) -> Result<Tensors> {
    let suppression = Suppression::of(x)?;
    let [kept, scores] = suppression.apply(&x[0], &x[1])?;
    let mut results = Tensors::from_elem(kept.fitted(0, suppression.limit)?, 1);
    if op.is(tfl::NonMaxSuppressionV5) {
        results.push(scores.fitted(0, suppression.limit)?);
    }
    results.push(Tensor::scalar(kept.len() as i32));
    Ok(results)
}
