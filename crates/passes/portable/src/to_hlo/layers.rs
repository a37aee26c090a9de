//! Products, convolutions, pooling and Fourier transforms. Channels come last.

use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims};
use tfmill_dialect_hlo::{Family, attrs, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, NewOp, Op, Type, Value, sym};

use super::builder::dims;
use super::movement::transposed;
use super::reductions::{accumulator, neutral};
use super::sizes::Size;
use super::{Hlo, Table};

pub const TABLE: Table = &[
    (&[tf::AvgPool, tf::AvgPool3D, tf::MaxPool, tf::MaxPool3D], pool),
    (&[tf::BatchMatMul, tf::BatchMatMulV2, tf::MatMul], product),
    (&[tf::Conv2D, tf::Conv3D, tf::DepthwiseConv2dNative], convolution),
    (&[tf::Conv2DBackpropInput, tf::Conv3DBackpropInputV2], transposed_convolution),
    (
        &[tf::FFT, tf::FFT2D, tf::IFFT, tf::IFFT2D, tf::IRFFT, tf::IRFFT2D, tf::RFFT, tf::RFFT2D],
        fourier,
    ),
];

fn product(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let flips = [["transpose_a", "adj_x"], ["transpose_b", "adj_y"]]
        .map(|names| names.map(|name| op.flag(name.into())));
    (!op.ty().element().is_complex() || !flips[0][1] && !flips[1][1]).then_some(())?;
    let flips = flips.map(|either| either.contains(&true));
    let mut operands: [Value; 2] = op.operand_array()?;
    let [mut left, mut right] = operands.map(|x| h.sizes_of(x));
    let matrices =
        [left.split_off(left.len().checked_sub(2)?), right.split_off(right.len().checked_sub(2)?)];
    // A plain matrix on the right serves the whole batch as it is.
    let shared = if right.is_empty() { 0 } else { left.len().max(right.len()) as i64 };
    let batch = h.broadcast_sizes(&[left, right]);
    if shared > 0 {
        operands =
            [0, 1].map(|side| h.broadcast(operands[side], &[&batch[..], &matrices[side]].concat()));
    }
    let axes = DotDims {
        lhs_batching: (0..shared).collect(),
        rhs_batching: (0..shared).collect(),
        lhs_contracting: vec![batch.len() as i64 + i64::from(!flips[0])],
        rhs_contracting: vec![shared + i64::from(flips[1])],
    };
    let sizes =
        [batch, vec![matrices[0][usize::from(flips[0])], matrices[1][usize::from(!flips[1])]]]
            .concat();
    let new = h
        .new_op(hlo::DotGeneral, &operands)
        .attr(DotDims::attr_name(), axes.to_attr(Family::Stable));
    Some(vec![h.sized(new, &sizes, op.ty().element())])
}

/// One entry for each spatial axis.
struct Window {
    sizes: Vec<i64>,
    strides: Vec<i64>,
    dilations: Vec<i64>,
    padding: [Vec<Size>; 2],
}

/// The order of axes that brings the channels to the end, and the one that undoes it.
fn layout(op: Op, rank: usize) -> [Vec<i64>; 2] {
    let rank = rank as i64;
    match op.str_attr(sym!("data_format")) {
        Some("NCHW" | "NCDHW") => [
            [0].into_iter().chain(2..rank).chain([1]).collect(),
            [0, rank - 1].into_iter().chain(1..rank - 1).collect(),
        ],
        _ => [(0..rank).collect(), (0..rank).collect()],
    }
}

/// The spatial entries of a list that has `width` of them for each axis of the image.
fn spatial(op: Op, name: &str, rank: usize, width: usize) -> Option<Vec<i64>> {
    let all = op.ints_attr(name.into()).filter(|all| all.len() == rank * width)?;
    let [order, _] = layout(op, rank);
    let entry = |&axis: &i64| &all[axis as usize * width..][..width];
    let is_idle = |axis| entry(axis).iter().all(|&number| number == i64::from(width == 1));
    (is_idle(&order[0]) && is_idle(&order[rank - 1]))
        .then(|| order[1..rank - 1].iter().flat_map(entry).copied().collect())
}

impl Window {
    fn of(h: &Hlo<'_>, op: Op, lengths: &[Size], sizes: &[i64]) -> Option<Self> {
        let rank = sizes.len() + 2;
        let strides =
            spatial(op, "strides", rank, 1).filter(|all| all.iter().all(|&stride| stride > 0))?;
        let dilations = if op.has_attr(sym!("dilations")) {
            spatial(op, "dilations", rank, 1)?
        } else {
            vec![1; sizes.len()]
        };
        let explicit = spatial(op, "explicit_paddings", rank, 2);
        let pair = |axis: usize| match op.str_attr(sym!("padding"))? {
            "SAME" => {
                let (stride, span) =
                    (Size::Known(strides[axis]), (sizes[axis] - 1) * dilations[axis] + 1);
                let before_last = h.minus(*lengths.get(axis + 1)?, Size::Known(1));
                let covered = if strides[axis] == 1 {
                    Size::Known(0)
                } else {
                    h.minus(before_last, h.product(&[h.over(before_last, stride), stride]))
                };
                let total = h.larger(h.minus(Size::Known(span - 1), covered), Size::Known(0));
                let low = h.over(total, Size::Known(2));
                Some((low, h.minus(total, low)))
            }
            "EXPLICIT" => explicit
                .as_ref()
                .map(|all| (Size::Known(all[2 * axis]), Size::Known(all[2 * axis + 1]))),
            _ => Some((Size::Known(0), Size::Known(0))),
        };
        let (low, high) = (0..sizes.len()).map(pair).collect::<Option<(Vec<Size>, Vec<Size>)>>()?;
        Some(Self { sizes: sizes.to_vec(), strides, dilations, padding: [low, high] })
    }

    /// The image, and the amounts for the op's attribute. Dynamic amounts pad the image instead.
    fn padded(&self, h: &Hlo<'_>, x: Value, fill: Value) -> (Value, Vec<i64>) {
        let [low, high] = &self.padding;
        match Size::all_known(low).zip(Size::all_known(high)) {
            Some((low, high)) => {
                (x, low.into_iter().zip(high).flat_map(<[i64; 2]>::from).collect())
            }
            None => (
                h.pad(x, fill, &framed(low, Size::Known(0)), &framed(high, Size::Known(0))),
                vec![0; 2 * low.len()],
            ),
        }
    }
}

fn framed<T: Copy>(inner: &[T], ends: T) -> Vec<T> {
    [&[ends], inner, &[ends]].concat()
}

fn pairs(amounts: &[i64]) -> Attr {
    Attr::dense_ints(Type::i64(), &[amounts.len() as i64 / 2, 2], amounts)
}

fn convolve(
    h: &Hlo<'_>,
    operands: [Value; 2],
    axes: &ConvDims,
    groups: i64,
    window: &Window,
    padding: &[i64],
) -> NewOp {
    (h.new_op(hlo::Convolution, &operands)
        .attr(ConvDims::attr_name(), axes.to_attr(Family::Stable)))
    .attr(sym!("batch_group_count"), 1i64)
    .attr(sym!("feature_group_count"), groups)
    .attr(sym!("padding"), pairs(padding))
    .attr(sym!("rhs_dilation"), dims(&window.dilations))
}

fn convolution(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, mut filter] = op.operand_array()?;
    let (sizes, &[inputs, outputs]) = filter.ty().static_shape()?.split_last_chunk()?;
    let [inward, outward] = layout(op, x.ty().rank().filter(|&rank| rank == sizes.len() + 2)?);
    let x = transposed(h, x, &inward);
    let lengths = h.sizes_of(x);
    let window = Window::of(h, op, &lengths, sizes)?;
    let mut groups =
        lengths.last()?.known().map_or(Some(1), |channels| channels.checked_div(inputs))?;
    if op.is(tf::DepthwiseConv2dNative) {
        groups = inputs;
        filter = h.reshape(
            filter,
            &[sizes, &[1, inputs * outputs]]
                .concat()
                .into_iter()
                .map(Size::Known)
                .collect::<Vec<_>>(),
        );
    }
    let (x, padding) = window.padded(h, x, h.scalar(x.ty().element(), 0.0));
    let new = convolve(
        h,
        [x, filter],
        &ConvDims::channels_last(sizes.len() as i64),
        groups,
        &window,
        &padding,
    );
    let y = h.infer(new.attr(sym!("window_strides"), dims(&window.strides)), op.ty().element());
    Some(vec![transposed(h, y, &outward)])
}

/// A full convolution of the spread input with the reversed filter, cut to the wanted size.
fn transposed_convolution(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let [wanted, filter, x] = op.operand_array()?;
    let (sizes, &[outputs, _]) = filter.ty().static_shape()?.split_last_chunk()?;
    let rank = x.ty().rank().filter(|&rank| rank == sizes.len() + 2)?;
    let [inward, outward] = layout(op, rank);
    let wanted = h.elements(wanted).filter(|all| all.len() == rank)?;
    let wanted: Vec<Size> = inward.iter().map(|&axis| wanted[axis as usize]).collect();
    wanted[rank - 1].known().is_none_or(|channels| channels == outputs).then_some(())?;
    let window = Window::of(h, op, &wanted, sizes)?;

    let mut axes = ConvDims::channels_last(sizes.len() as i64);
    std::mem::swap(&mut axes.kernel_input, &mut axes.kernel_output);
    let element = op.ty().element();
    let filter = h.map(
        h.new_op(hlo::Reverse, &[filter]).attr(sym!("dimensions"), dims(&axes.kernel_spatial)),
        element,
    );
    let reach: Vec<i64> = window
        .sizes
        .iter()
        .zip(&window.dilations)
        .flat_map(|(size, gap)| [(size - 1) * gap; 2])
        .collect();
    let new = convolve(h, [transposed(h, x, &inward), filter], &axes, 1, &window, &reach);
    let full = h.infer(new.attr(sym!("lhs_dilation"), dims(&window.strides)), element);
    let lengths = h.sizes_of(full);
    let edges = |(axis, &cut): (usize, &Size)| {
        (h.minus(Size::Known(0), cut), h.minus(h.plus(wanted[axis + 1], cut), lengths[axis + 1]))
    };
    let (low, high): (Vec<Size>, Vec<Size>) =
        window.padding[0].iter().enumerate().map(edges).unzip();
    let y = h.pad(
        full,
        h.scalar(element, 0.0),
        &framed(&low, Size::Known(0)),
        &framed(&high, Size::Known(0)),
    );
    Some(vec![transposed(h, y, &outward)])
}

fn pool(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let rank = op.operand(0).ty().rank().filter(|&rank| rank > 2)?;
    let [inward, outward] = layout(op, rank);
    let kind =
        if matches!(op.kind(), tf::MaxPool | tf::MaxPool3D) { hlo::Maximum } else { hlo::Add };
    let element = accumulator(kind, op.ty().element());
    let x = h.convert(transposed(h, op.operand(0), &inward), element);
    let lengths = h.sizes_of(x);
    let window = Window::of(h, op, &lengths, &spatial(op, "ksize", rank, 1)?)?;
    let slide = |x: Value| {
        let initial = neutral(h, kind, element);
        let (x, padding) = window.padded(h, x, initial);
        let new = (h.new_op(hlo::ReduceWindow, &[x, initial]).region(h.combiner(kind, element)))
            .attr(sym!("padding"), pairs(&framed(&framed(&padding, 0), 0)))
            .attr(sym!("window_dimensions"), dims(&framed(&window.sizes, 1)))
            .attr(sym!("window_strides"), dims(&framed(&window.strides, 1)));
        h.infer(new, element)
    };
    let mut y = slide(x);
    if kind == hlo::Add {
        // Padding does not count towards a mean.
        let counts = match op.str_attr(sym!("padding")) {
            Some("VALID") => {
                h.scalar(element, window.sizes.iter().map(|&size| size as f64).product())
            }
            _ => slide(
                h.broadcast(h.scalar(element, 1.0), &framed(&lengths[1..rank - 1], Size::Known(1))),
            ),
        };
        y = h.op(hlo::Divide, &[y, h.broadcast(counts, &h.sizes_of(y))]);
    }
    Some(vec![transposed(h, h.convert(y, op.ty().element()), &outward)])
}

fn fourier(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let name = op.info().short_name();
    let (kind, count) = name.strip_suffix("2D").map_or((name, 1), |kind| (kind, 2));
    let mut x = op.operand(0);
    let mut sizes = h.sizes_of(x);
    let first = sizes.len().checked_sub(count)?;
    let lengths = match op.operands().get(1) {
        Some(given) => given.constant_ints().filter(|all| all.len() == count)?,
        None => Size::all_known(&sizes[first..])?,
    };
    // The input is cut or padded to the length. A real signal's spectrum has half of it.
    let with_lengths = |sizes: &mut Vec<Size>, is_halved: bool| {
        sizes.splice(first.., lengths.iter().copied().map(Size::Known));
        if is_halved {
            sizes[first + count - 1] = Size::Known(lengths[count - 1] / 2 + 1);
        }
    };
    let given = sizes.clone();
    with_lengths(&mut sizes, kind == "IRFFT");
    let lacking =
        |axis: usize| if axis < first { Size::Known(0) } else { h.minus(sizes[axis], given[axis]) };
    x = h.pad(
        x,
        h.scalar(x.ty().element(), 0.0),
        &vec![Size::Known(0); sizes.len()],
        &Vec::from_iter((0..sizes.len()).map(lacking)),
    );
    x = h.retyped(x, x.ty().with_shape(&Size::as_shape(&sizes)));
    with_lengths(&mut sizes, kind == "RFFT");
    let new =
        h.new_op(hlo::Fft, &[x]).attr(sym!("fft_type"), attrs::case("stablehlo", "fft_type", kind));
    Some(vec![h.sized(new.attr(sym!("fft_length"), dims(&lengths)), &sizes, op.ty().element())])
}
