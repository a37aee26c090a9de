//! Reductions over axes and over windows, and sorting.

use tfmill_dialect_hlo::dimensions::Sliding;
use tfmill_dialect_hlo::recognize::{
    self, Window, framed, keeps_largest, pads_as_same, sorts_down,
};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, OpKind, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::elementwise::unbroadcast;
use super::movement::{padded, permuted, placed, spread};

/// A window that no pooling op takes costs an op for each of its positions along an axis.
const MAX_TAPS: i64 = 1024;

#[derive(Clone, Copy)]
struct Reducer {
    whole: OpKind,
    pairwise: OpKind,
    neutral: f64,
    initial: Value,
}

impl Reducer {
    fn of(b: &Build<'_>, op: Op) -> Option<Self> {
        let element = op.ty().element();
        let reducer = recognize::Reducer::of(op)?;
        let (whole, pairwise) = match reducer {
            recognize::Reducer::All => (tf::All, tf::LogicalAnd),
            recognize::Reducer::Any => (tf::Any, tf::LogicalOr),
            recognize::Reducer::Max => (tf::Max, tf::Maximum),
            recognize::Reducer::Min => (tf::Min, tf::Minimum),
            recognize::Reducer::Product => (tf::Prod, tf::Mul),
            recognize::Reducer::Sum => (tf::Sum, tf::AddV2),
        };
        let neutral = reducer.neutral(element);
        let initial = b.cast(unbroadcast(b, op.operand(1)).0, element);
        Some(Self { whole, pairwise, neutral, initial })
    }

    fn starts_neutral(self) -> bool {
        self.initial.constant_tensor().and_then(|initial| initial.splat_value())
            == Some(self.neutral)
    }

    fn finish(self, b: &Build<'_>, value: Value) -> Value {
        if self.starts_neutral() { value } else { b.tf(self.pairwise, &[value, self.initial]) }
    }
}

pub fn reduce(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let axes = op.ints_attr(sym!("dimensions"))?;
    if op.result_count() == 2 {
        return extreme(b, op, *axes.first().filter(|_| axes.len() == 1)?);
    }
    let reducer = Reducer::of(b, op)?;
    let x = b.cast(op.operand(0), op.ty().element());
    Some(vec![reducer.finish(b, b.tf(reducer.whole, &[x, b.ints(&axes)]))])
}

/// Whether each element is its position along `axis`.
fn counts_along(b: &Build<'_>, positions: Value, axis: i64) -> Option<()> {
    let mut x = unbroadcast(b, positions).0;
    (positions.ty().rank()? - x.ty().rank()? == axis as usize).then_some(())?;
    while let Some(op) = x.def().filter(|op| matches!(op.kind(), tf::Cast | tf::ExpandDims)) {
        x = op.operand(0);
    }
    let is = |value: Value, number| value.constant_ints() == Some(vec![number]);
    let is_range = match (x.constant_ints(), x.def_of(tf::Range)) {
        (Some(numbers), _) => {
            Some(numbers.len() as i64) == positions.ty().dim(axis as usize)
                && numbers.into_iter().eq(0..x.ty().dim(0)?)
        }
        (_, range) => is(range?.operand(0), 0) && is(range?.operand(2), 1),
    };
    let has_one_axis =
        unbroadcast(b, positions).0.ty().shape()?.iter().skip(1).all(|&size| size == 1);
    (is_range && has_one_axis).then_some(())
}

fn extreme(b: &Build<'_>, op: Op, axis: i64) -> Option<Vec<Value>> {
    let [x, positions, bound, _] = op.operand_array()?;
    counts_along(b, positions, axis)?;
    let is_largest = keeps_largest(op.region(0))?;
    let (whole, place) = if is_largest { (tf::Max, tf::ArgMax) } else { (tf::Min, tf::ArgMin) };
    // The initial value must lose against all others.
    let (bound, element) =
        (unbroadcast(b, bound).0.constant_tensor()?.splat_value()?, x.ty().element());
    let limit = if element.is_float() {
        f64::INFINITY
    } else {
        2f64.powi(element.bit_width()? as i32 - 1) - 1.0
    };
    let is_unsigned = element.is_unsigned() || element == Type::i1();
    (if is_largest {
        bound <= -limit && !is_unsigned || bound == 0.0 && is_unsigned
    } else {
        bound >= limit
    })
    .then_some(())?;

    let numbers = if element == Type::i1() { b.cast(x, Type::i32()) } else { x };
    let found = b.infer(b.op(place, &[numbers, b.int(axis)]), Type::i32());
    Some(vec![
        b.cast(b.reduce(whole, numbers, axis, false), element),
        b.cast(found, positions.ty().element()),
    ])
}

pub fn top(b: &Build<'_>, x: Value, count: i64) -> Vec<Value> {
    b.infer_all(b.op(tf::TopKV2, &[x, b.int(count)]), &[x.ty().element(), Type::i32()])
        .results()
        .to_vec()
}

pub fn sort(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let rank = op.ty().rank()?;
    let axis = op.int_attr(sym!("dimension"))?.rem_euclid(rank as i64);
    let order: Vec<i64> = (0..rank as i64).filter(|&other| other != axis).chain([axis]).collect();
    let mut keys = permuted(b, op.operand(0), &order);
    if keys.ty().element() == Type::i1() {
        keys = b.cast(keys, Type::i32());
    }
    if !sorts_down(op.region(0))? {
        keys = b.tf(if keys.ty().element().is_int() { tf::Invert } else { tf::Neg }, &[keys]);
    }
    let all = b.op(tf::TopKV2, &[keys, b.size(keys, rank - 1)]);
    let places = b.infer_all(all, &[keys.ty().element(), Type::i32()]).result(1);
    let sorted = |x: Value| {
        let gather = b.op(tf::GatherV2, &[permuted(b, x, &order), places, b.int(rank as i64 - 1)]);
        placed(
            b,
            b.infer(gather.attr(sym!("batch_dims"), rank as i64 - 1), x.ty().element()),
            &order,
        )
    };
    Some(op.operands().map(sorted).collect())
}

pub fn window(b: &Build<'_>, op: Op) -> Option<Value> {
    let reducer = Reducer::of(b, op).filter(|_| op.result_count() == 1)?;
    let window = Window::of(op)?;
    let x = b.cast(op.operand(0), op.ty().element());
    let whole = || running(b, x, reducer, &window).or_else(|| pooled(b, x, reducer, &window));
    if let Some(value) = reducer.starts_neutral().then(whole).flatten() {
        return Some(value);
    }
    let Window { sizes, sliding } = window;
    let x = spread(
        b,
        x,
        reducer.initial,
        &sliding.iter().map(|axis| axis.base_dilation - 1).collect::<Vec<_>>(),
    );
    let mut x =
        padded(b, x, reducer.initial, &sliding.iter().map(|axis| axis.padding).collect::<Vec<_>>());
    for (axis, (&size, along)) in sizes
        .iter()
        .zip(sliding)
        .enumerate()
        .filter(|(_, (size, along))| **size > 1 || along.stride > 1)
    {
        (size <= MAX_TAPS).then_some(())?;
        let limit = b.at_least(
            b.folded(b.plus(b.size(x, axis), -((size - 1) * along.window_dilation) as f64)),
            0.0,
        );
        let starts = b.known(tf::Range, &[b.int(0), limit, b.int(along.stride)]);
        let taps = (0..size).map(|tap| {
            b.gather(x, b.folded(b.plus(starts, (tap * along.window_dilation) as f64)), axis as i64)
        });
        x = taps.reduce(|all, tap| b.tf(reducer.pairwise, &[all, tap]))?;
    }
    Some(reducer.finish(b, x))
}

fn running(b: &Build<'_>, x: Value, reducer: Reducer, window: &Window) -> Option<Value> {
    let kind = [(tf::Sum, tf::Cumsum), (tf::Prod, tf::Cumprod)]
        .into_iter()
        .find(|row| row.0 == reducer.whole)?
        .1;
    let (axis, is_reversed) = window.as_scan(x.ty().shape()?)?;
    Some(b.infer(
        b.op(kind, &[x, b.int(axis as i64)]).attr(sym!("reverse"), is_reversed),
        x.ty().element(),
    ))
}

/// Maxima and sums over one to three axes, with a batch and channels around them.
fn pooled(b: &Build<'_>, x: Value, reducer: Reducer, whole: &Window) -> Option<Value> {
    let Window { sizes, sliding } = whole;
    let is_idle = |axis: &usize| whole.is_idle(*axis);
    let rank = Some(sizes.len()).filter(|rank| (3..=5).contains(rank) && is_idle(&0))?;
    let channels = [rank - 1, 1].into_iter().find(is_idle)?;
    (x.ty().element().is_float() && whole.is_dense()).then_some(())?;
    let is_sum = [tf::Max, tf::Sum].iter().position(|&kind| kind == reducer.whole)? == 1;
    let spatial: Vec<usize> = (1..rank).filter(|&axis| axis != channels).collect();
    let order: Vec<i64> =
        [&[0], &spatial[..], &[channels]].concat().into_iter().map(|axis| axis as i64).collect();
    let (mut window, mut sliding): (Vec<i64>, Vec<Sliding>) =
        spatial.iter().map(|&axis| (sizes[axis], sliding[axis])).unzip();

    let mut x = permuted(b, x, &order);
    if rank == 3 {
        x = b.expand_dims(x, 1);
        window.insert(0, 1);
        sliding.insert(0, Sliding { stride: 1, padding: [0; 2], ..sliding[0] });
    }
    let is_padded = sliding.iter().any(|axis| axis.padding != [0; 2]);
    let is_same = !is_sum && is_padded && pads_as_same(&sliding, &x.ty().shape()?[1..], &window);
    if !is_same {
        x = padded(b, x, reducer.initial, &framed(sliding.iter().map(|axis| axis.padding), [0; 2]));
    }
    let kind = [[tf::MaxPool, tf::AvgPool], [tf::MaxPool3D, tf::AvgPool3D]][usize::from(rank == 5)]
        [usize::from(is_sum)];
    let new = (b.op(kind, &[x]).attr(sym!("padding"), if is_same { "SAME" } else { "VALID" }))
        .attr(sym!("ksize"), Attr::array(framed(window.iter().copied(), 1)))
        .attr(sym!("strides"), Attr::array(framed(sliding.iter().map(|axis| axis.stride), 1)));
    let mut y = b.infer(new, x.ty().element());
    if rank == 3 {
        y = b.infer(
            b.op(tf::Squeeze, &[y]).attr(sym!("squeeze_dims"), Attr::array([1i64])),
            x.ty().element(),
        );
    }
    let y = placed(b, y, &order);
    Some(if is_sum { b.times(y, window.iter().map(|&size| size as f64).product()) } else { y })
}
