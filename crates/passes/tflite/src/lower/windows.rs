//! Sliding windows that no kernel has. Each position in the window gathers its own image.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DType, Editor, Name, Op, Rule, Tensor, Type, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::DepthwiseConv2dNativeBackpropInput, transposed_depthwise),
    rule(tf::Dilation2D, dilation),
    rule(tf::ExtractImagePatches, patches).benefit(0),
    rule(tf::ExtractVolumePatches, patches),
    rule(tf::MaxPoolWithArgmax, pool_with_positions),
];

/// The number of ops grows with the window.
const MAX_TAPS: i64 = 1024;

/// One entry for each spatial axis.
struct Window {
    sizes: Vec<i64>,
    strides: Vec<i64>,
    rates: Vec<i64>,
    is_padded: bool,
}

fn spatial(op: Op, name: Name) -> Option<Vec<i64>> {
    match &op.ints_attr(name)?[..] {
        [1, inner @ .., 1] if inner.iter().all(|size| (1..1 << 20).contains(size)) => {
            Some(inner.to_vec())
        }
        _ => None,
    }
}

impl Window {
    fn of(op: Op, sizes: Vec<i64>) -> Option<Self> {
        let strides = spatial(op, sym!("strides"))?;
        let rates = spatial(op, sym!("rates")).unwrap_or(vec![1; sizes.len()]);
        let taps = sizes.iter().try_fold(1i64, |all, &size| all.checked_mul(size))?;
        let fits = [strides.len(), rates.len(), op.operand(0).ty().rank()?.checked_sub(2)?]
            == [sizes.len(); 3];
        let is_padded = op.str_attr(sym!("padding"))? == "SAME";
        (fits && (1..=MAX_TAPS).contains(&taps)).then_some(Self {
            sizes,
            strides,
            rates,
            is_padded,
        })
    }

    /// What each position of the window sees, in row-major order. Outside of `x` that is `fill`.
    fn taps(&self, b: &Build<'_>, x: Value, fill: f64) -> Vec<Value> {
        let mut paddings = vec![[0; 2]; self.sizes.len() + 2];
        let mut taps = vec![x];
        if self.is_padded {
            paddings[1..=self.sizes.len()].fill([1, 1]);
            taps[0] = b.tf(tf::PadV2, &[x, b.pairs(&paddings), b.like(x, fill)]);
        }
        for axis in 1..=self.sizes.len() {
            let positions = self.positions(b, b.size(x, axis), axis - 1);
            let along = |&x: &Value| positions.iter().map(move |&at| b.gather(x, at, axis as i64));
            taps = taps.iter().flat_map(along).collect();
        }
        taps
    }

    /// With padding, they point into an axis that has one more element at each end.
    fn positions(&self, b: &Build<'_>, length: Value, axis: usize) -> Vec<Value> {
        let (size, stride, rate) = (self.sizes[axis], self.strides[axis], self.rates[axis]);
        let plus = |x, number: i64| b.known(tf::AddV2, &[x, b.int(number)]);
        let over = |x, number: i64| b.known(tf::FloorDiv, &[b.at_least(x, 0.0), b.int(number)]);
        let span = (size - 1) * rate + 1;
        let count = over(plus(length, stride - if self.is_padded { 1 } else { span }), stride);
        let starts = b.known(tf::Mul, &[b.range(count), b.int(stride)]);
        if !self.is_padded {
            return (0..size).map(|tap| plus(starts, tap * rate)).collect();
        }
        let covered = plus(b.known(tf::Mul, &[count, b.int(stride)]), span - stride);
        let starts = b.known(tf::Sub, &[starts, over(b.known(tf::Sub, &[covered, length]), 2)]);
        (0..size).map(|tap| b.clamp(plus(starts, tap * rate + 1), 0.0, plus(length, 1))).collect()
    }
}

fn patches(ed: &mut Editor, op: Op) -> Option<()> {
    op.ty().element().bit_width()?;
    let window = Window::of(op, spatial(op, sym!("ksizes"))?)?;
    let b = Build::before(ed, op);
    let taps = window.taps(&b, op.operand(0), 0.0);
    b.replace(op, if let [only] = taps[..] { only } else { b.concat(&taps, -1) })
}

fn dilation(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, filter] = op.operand_array().filter(|_| op.ty().element().is_float())?;
    let &[height, width, channels] = filter.ty().static_shape()? else { return None };
    let window = Window::of(op, vec![height, width])?;
    let b = Build::before(ed, op);
    let offsets = b.folded(b.reshape(filter, &[height * width, channels]));
    let taps = (0..).zip(window.taps(&b, x, f64::NEG_INFINITY));
    let raised = taps.map(|(index, tap)| b.add(tap, b.pick(offsets, index, 0)));
    b.replace(op, raised.reduce(|best, next| b.tf(tf::Maximum, &[best, next]))?)
}

/// The first of equal elements wins.
fn pool_with_positions(ed: &mut Editor, op: Op) -> Option<()> {
    let x = Some(op.operand(0)).filter(|x| x.ty().element().is_float())?;
    let window = Window::of(op, spatial(op, sym!("ksize"))?)?;
    let b = Build::before(ed, op);
    let mut sizes = b.sizes(x);
    if !op.flag(sym!("include_batch_in_index")) {
        sizes[0] = b.int(1);
    }
    let places = b.reshape_to(b.range(b.product(sizes.clone())), &sizes);
    let nowhere = i32::MAX.into();
    let taps = window.taps(&b, x, f64::NEG_INFINITY);
    let best = taps.iter().copied().reduce(|best, next| b.tf(tf::Maximum, &[best, next]))?;
    let place_if_best =
        |(tap, place)| b.select(b.compare(tf::Equal, tap, best), place, b.like(place, nowhere));
    let hits = taps.into_iter().zip(window.taps(&b, places, nowhere)).map(place_if_best);
    let first = hits.reduce(|first, next| b.tf(tf::Minimum, &[first, next]))?;
    b.replace_all(op, [best, b.cast(first, op.result(1).ty().element())])
}

/// A full filter that is zero between different channels does the same.
fn transposed_depthwise(ed: &mut Editor, op: Op) -> Option<()> {
    let [sizes, filter, x] = op.operand_array().filter(|_| op.ty().element() == Type::f32())?;
    let &[height, width, channels @ 1..=MAX_TAPS, copies] = filter.ty().static_shape()? else {
        return None;
    };
    let b = Build::before(ed, op);
    let identity = (0..channels * channels).map(|index| f64::from(index % (channels + 1) == 0));
    let identity = b.tensor(Tensor::from_floats(DType::F32, &[channels, channels, 1], identity));
    let full = b.mul(b.expand_dims(filter, 3), identity);
    let full = b.reshape(full, &[height, width, channels, channels * copies]);
    b.replace_with(op, b.op(tf::Conv2DBackpropInput, &[sizes, full, x]).attrs(op.attrs()))
}
