//! Maxima over windows, and sums over windows that are divided by their number of elements.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_hlo::recognize::{Reducer, Window};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Op, OpKind, Type, Value, sym};

use super::Emit;
use super::reductions::neutral_reducer;
use crate::axes::{Origin, number};
use crate::conv::padding_name;
use crate::lite;

/// A `reduce_window` of floats over the spatial axes of a batch of images.
struct Pool {
    input: Value,
    result: Type,
    window: Window,
    has_channels_last: bool,
}

impl Pool {
    fn of(op: Op, reducer: Reducer) -> Option<Self> {
        (op.is(mhlo::ReduceWindow) && neutral_reducer(op)? == reducer).then_some(())?;
        let (input, window) = (op.operand(0), Window::of(op)?);
        let rank = input.ty().rank().filter(|rank| (4..=5).contains(rank))?;
        let is_float = op.ty().element().is_float() && op.ty().element() == input.ty().element();
        let has_channels_last = window.is_idle(rank - 1);
        let is_spatial = window.is_idle(0) && (has_channels_last || window.is_idle(1));
        (is_float && is_spatial && window.is_dense()).then(|| Self {
            input,
            result: op.ty(),
            window,
            has_channels_last,
        })
    }

    fn padding_name(&self) -> Option<&'static str> {
        padding_name(&self.window.sliding, self.input.ty().shape()?, &self.window.sizes)
    }

    /// The kinds are those of `tfl`, of `tf`, and of `tf` in three dimensions.
    fn emit(&self, e: &Emit<'_>, [lite, flat, solid]: [OpKind; 3], padding: &str) -> Option<Value> {
        let Window { sizes, sliding } = &self.window;
        if e.is_lite() {
            (self.has_channels_last && sizes.len() == 4).then_some(())?;
            return Some(e.typed(
                lite::pooling(e.op(lite, &[self.input]), padding, sizes, sliding),
                self.result,
            ));
        }
        let (kind, formats) =
            if sizes.len() == 4 { (flat, ["NCHW", "NHWC"]) } else { (solid, ["NCDHW", "NDHWC"]) };
        let new = (e.op(kind, &[self.input]).attr(sym!("padding"), padding))
            .attr(sym!("data_format"), formats[usize::from(self.has_channels_last)])
            .attr(sym!("ksize"), Attr::array(sizes.iter().copied()))
            .attr(sym!("strides"), Attr::array(sliding.iter().map(|axis| axis.stride)));
        Some(e.typed(new, self.result))
    }
}

pub fn maximum(e: &Emit<'_>, op: Op) -> Option<Value> {
    const KINDS: [OpKind; 3] = [tfl::MaxPool2D, tf::MaxPool, tf::MaxPool3D];
    let pool = Pool::of(op, Reducer::Max)?;
    if let Some(padding) = pool.padding_name() {
        return pool.emit(e, KINDS, padding);
    }
    let edges: Vec<[i64; 2]> = pool.window.sliding.iter().map(|axis| axis.padding).collect();
    (e.is_lite() && edges.as_flattened().iter().all(|&amount| amount >= 0)).then_some(())?;
    Pool { input: e.pad(pool.input, &edges, op.operand(1))?, ..pool }.emit(e, KINDS, "VALID")
}

/// `prepare-hlo` may have left a transpose between the sum and the division.
pub fn average(e: &Emit<'_>, divide: Op) -> Option<Value> {
    let [dividend, divisor] = divide.operand_array()?;
    let transpose = dividend.def_of(mhlo::Transpose).filter(|_| e.is_lite());
    let sum = transpose.map_or(dividend, |transpose| transpose.operand(0));
    let pool = Pool::of(sum.def()?, Reducer::Sum)?;
    let padding = pool.padding_name()?;
    let size = pool.window.sizes.iter().map(|&size| size as f64).product();
    if !(padding == "VALID" && number(divisor) == Some(size)) {
        counts_elements(divisor, &pool, &Origin::of(dividend)?)?;
    }
    let average = pool.emit(e, [tfl::AveragePool2D, tf::AvgPool, tf::AvgPool3D], padding)?;
    match transpose {
        Some(transpose) => e.transpose(average, &transpose.ints_attr(sym!("permutation"))?),
        None => Some(average),
    }
}

/// Whether `divisor` sums ones over the windows of `pool`, and lines up with its sums.
fn counts_elements(divisor: Value, pool: &Pool, sums: &Origin) -> Option<()> {
    let counts = Origin::of(divisor)?;
    let counter = Pool::of(counts.value.def()?, Reducer::Sum)?;
    let lines_up = |(&own, &other): (&Option<usize>, &Option<usize>)| {
        own.is_none_or(|axis| {
            let is_same_length = pool.input.ty().dim(axis) == counter.input.ty().dim(axis);
            pool.window.is_idle(axis)
                || is_same_length && (own == other || pool.result.dim(axis) == Some(1))
        })
    };
    let is_same_window =
        counter.window == pool.window && sums.axes.iter().zip(&counts.axes).all(lines_up);
    (is_same_window && number(counter.input)? == 1.0).then_some(())
}
