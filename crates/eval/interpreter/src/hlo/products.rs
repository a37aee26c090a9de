//! Sums of products: matrices, convolutions and Fourier transforms.

use tfmill_dialect_hlo::attrs::case_of;
use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims, Sliding};
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::{stable_kind, stablehlo as hlo};
use tfmill_ir::{Attr, Op, Tensor, sym};
use tfmill_semantics::{Equation, Padding, Prim, UnaryOp, Window};

use super::movement::{placed, reversed};
use super::reductions::padded_for;
use super::{list, number, result_dtype, sizes_at};
use crate::Result;
use crate::math::{Math, apply, apply_all, concat, filled};
use crate::shared::{images, signals};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensor>> {
    // Products are summed in the type of the result.
    let factors =
        || Ok::<_, crate::Fault>((x[0].cast(result_dtype(op)?)?, x[1].cast(result_dtype(op)?)?));
    Ok(Some(match stable_kind(op.kind()) {
        hlo::Dot => {
            let (lhs_contracting, rhs_contracting) = (vec![x[0].rank() as i64 - 1], vec![0]);
            product(
                factors()?,
                &DotDims { lhs_contracting, rhs_contracting, ..DotDims::default() },
            )?
        }
        hlo::DotGeneral => product(factors()?, &DotDims::of(op).unwrap_or_default())?,
        hlo::Einsum => {
            let equation = Equation::parse(op.str_attr(sym!("einsum_config")).unwrap_or_default())?;
            apply(Prim::Einsum(equation.into()), [&x[0], &x[1]])?
        }
        hlo::Convolution | hlo::DynamicConv => convolution(op, factors()?, x.get(2))?,
        hlo::BatchNormInference => {
            let along =
                |index: usize| placed(&x[index], &[number(op, "feature_index")], x[0].rank());
            let epsilon = op.attr(sym!("epsilon")).and_then(Attr::as_float).unwrap_or(0.0);
            let deviation = along(4)?.shifted(epsilon)?.map(UnaryOp::Sqrt)?;
            x[0].minus(&along(3)?)?.over(&deviation)?.times(&along(1)?)?.plus(&along(2)?)?
        }
        hlo::Fft => {
            let lengths = list(op, "fft_length");
            match case_of(op, sym!("fft_type")) {
                Some("RFFT") => signals::of_real(&x[0], &lengths)?,
                Some("IRFFT") => signals::to_real(&x[0], &lengths)?,
                kind => signals::complex(&x[0], lengths.len() as i64, kind == Some("IFFT"))?,
            }
        }
        _ => return Ok(None),
    }))
}

/// Puts the axes in this order, and merges each group into one.
fn grouped(x: &Tensor, groups: [&[i64]; 3]) -> Result<Tensor> {
    let sizes = groups.iter().map(|axes| Ok(sizes_at(x, axes)?.iter().product()));
    x.permute(&groups.concat())?.reshape(&sizes.collect::<Result<Vec<i64>>>()?)
}

fn product((lhs, rhs): (Tensor, Tensor), axes: &DotDims) -> Result<Tensor> {
    let rows = other_axes(lhs.rank(), &[&axes.lhs_batching[..], &axes.lhs_contracting].concat());
    let columns = other_axes(rhs.rank(), &[&axes.rhs_batching[..], &axes.rhs_contracting].concat());
    let left = grouped(&lhs, [&axes.lhs_batching, &rows, &axes.lhs_contracting])?;
    let right = grouped(&rhs, [&axes.rhs_batching, &axes.rhs_contracting, &columns])?;
    let shape =
        [sizes_at(&lhs, &axes.lhs_batching)?, sizes_at(&lhs, &rows)?, sizes_at(&rhs, &columns)?];
    let plain = Prim::MatMul { transpose_lhs: false, transpose_rhs: false };
    apply(plain, [&left, &right])?.reshape(&shape.concat())
}

fn convolution(op: Op, (x, filter): (Tensor, Tensor), padding: Option<&Tensor>) -> Result<Tensor> {
    let [input, kernel, output] = ConvDims::of(op).unwrap_or_default().orders();
    let x = x.permute(&input)?;
    let filter = filter.permute(&kernel)?.move_axis(0, -2)?;
    let mut sliding = Sliding::of(op, input.len() - 2).ok_or("its window is invalid")?;
    let amounts = padding.map(Math::ints).transpose()?.unwrap_or_default();
    for (axis, &amounts) in sliding.iter_mut().zip(amounts.as_chunks().0) {
        axis.padding = amounts;
    }
    let backwards = (0..).zip(&sliding).filter(|(_, axis)| axis.is_reversed).map(|(axis, _)| axis);
    let filter = reversed(&filter, &Vec::from_iter(backwards))?;

    let still = Sliding {
        stride: 1,
        padding: [0, 0],
        base_dilation: 1,
        window_dilation: 1,
        is_reversed: false,
    };
    let x = padded_for(&x, &x.number(0.0)?, &[&[still], &sliding[..], &[still]].concat())?;
    let windows: Box<[Window]> = (sliding.iter().zip(filter.shape()))
        .map(|(axis, &size)| Window {
            size,
            stride: axis.stride,
            dilation: axis.window_dilation,
            padding: Padding::NONE,
        })
        .collect();

    let groups = crate::math::count(number(op, "batch_group_count"))?;
    let split = |x: &Tensor, axis: i64| {
        apply_all(&Prim::Split { count: groups }, &[x.clone(), Tensor::scalar(axis)])
    };
    let convolve = |(x, filter): (Tensor, Tensor)| {
        let mut shape = x.shape().to_vec();
        for (axis, window) in (1..).zip(&windows) {
            shape[axis] = window.positions(shape[axis]).unwrap_or(0);
        }
        shape[windows.len() + 1] = filter.size(-1)?;
        match shape.contains(&0) {
            true => filled(x.dtype(), &shape, 0.0),
            false => images::convolve(&x, &filter, windows.clone()),
        }
    };
    let parts = split(&x, 0)?.into_iter().zip(split(&filter, -1)?).map(convolve);
    let result = concat(parts.collect::<Result<Vec<_>>>()?, -1)?;
    placed(&result, &output, output.len())
}
