//! PyTorch's `avg_pool2d`, whose padding may count towards the mean, and whose last window may
//! hang over the edge.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Tensor, Type, Value, sym};

use super::Lite;
use crate::composites::attributes_of;

/// The windows along the height or the width.
#[derive(Clone, Copy)]
struct Windows {
    length: i64,
    size: i64,
    stride: i64,
    padding: i64,
    count: i64,
}

impl Windows {
    /// How far all windows together reach beyond the unpadded image.
    fn excess(self) -> i64 {
        ((self.count - 1) * self.stride + self.size - self.length).max(0)
    }

    /// How far the last window reaches beyond the padding.
    fn overhang(self) -> i64 {
        (self.excess() - 2 * self.padding).max(0)
    }

    fn is_same_padding(self) -> bool {
        self.count == (self.length + self.stride - 1) / self.stride
            && self.padding == self.excess() / 2
    }

    /// How many places of a window count towards its mean.
    fn counted(self, window: i64) -> i64 {
        self.size - if window == self.count - 1 { self.overhang() } else { 0 }
    }
}

pub fn lower(lite: &mut Lite<'_>) -> Option<Value> {
    let op = lite.composite;
    let attributes = attributes_of(op);
    let flag = |name: &str| attributes.get(name.into())?.as_bool();
    let (rounds_up, counts_padding) = (flag("ceil_mode")?, flag("count_include_pad")?);
    (attributes.get(sym!("divisor_override"))?.as_str()? == "py_None").then_some(())?;
    let along = |axis: usize| {
        let entry = |name: &str| attributes.get(name.into())?.as_ints()?.get(axis).copied();
        let (length, count) =
            (op.operands().next()?.ty().dim(2 + axis)?, op.results().next()?.ty().dim(2 + axis)?);
        let (size, stride, padding) = (entry("kernel_size")?, entry("stride")?, entry("padding")?);
        let is_sane = [length, count, size, stride, padding.saturating_add(1)]
            .iter()
            .all(|n| (1..1 << 30).contains(n));
        is_sane.then_some(Windows { length, size, stride, padding, count })
    };
    let axes = [along(0)?, along(1)?];
    let padding = match counts_padding {
        true => "VALID",
        false if rounds_up => return None,
        false if axes.iter().all(|axis| axis.padding == 0) => "VALID",
        false => axes.iter().all(|axis| axis.is_same_padding()).then_some("SAME")?,
    };

    lite.in_nhwc(true, |lite, x, ty| {
        let x = if counts_padding { pad(lite, x, axes)? } else { x };
        let pool = (lite.op(tfl::AveragePool2D, &[x], ty))
            .attr(sym!("filter_height"), axes[0].size as i32)
            .attr(sym!("filter_width"), axes[1].size as i32)
            .attr(sym!("stride_h"), axes[0].stride as i32)
            .attr(sym!("stride_w"), axes[1].stride as i32)
            .attr(sym!("padding"), Attr::string(padding))
            .attr(attrs::activation(), Attr::string("NONE"));
        let means = lite.value(pool)?;
        if rounds_up { discount_overhang(lite, means, axes) } else { Some(means) }
    })
}

fn pad(lite: &mut Lite<'_>, x: Value, axes: [Windows; 2]) -> Option<Value> {
    let [rows, columns] = axes.map(|axis| [axis.padding, axis.padding + axis.overhang()]);
    let amounts = lite.ints(&[4, 2], &[[0, 0], rows, columns, [0, 0]].concat());
    let mut shape = x.ty().shape()?.to_vec();
    shape[1] += rows[0] + rows[1];
    shape[2] += columns[0] + columns[1];
    lite.value(lite.op(tfl::Pad, &[x, amounts], x.ty().with_shape(&shape)))
}

/// The builtin has counted the zeros beyond the padding, which PyTorch does not.
fn discount_overhang(
    lite: &mut Lite<'_>,
    means: Value,
    [rows, columns]: [Windows; 2],
) -> Option<Value> {
    let factor = |index: i64| {
        let counted = rows.counted(index / columns.count) * columns.counted(index % columns.count);
        (rows.size * columns.size) as f64 / counted as f64
    };
    let (element, shape) = (means.ty().element(), [1, rows.count, columns.count, 1]);
    let dtype = element.storage().filter(|dtype| dtype.is_float())?;
    let factors = Tensor::from_floats(dtype, &shape, (0..rows.count * columns.count).map(factor));
    let factors = lite.constant(Attr::dense(Type::tensor(&shape, element), factors));
    let product = lite.op(tfl::Mul, &[means, factors], means.ty());
    lite.value(product.attr(attrs::activation(), Attr::string("NONE")))
}
