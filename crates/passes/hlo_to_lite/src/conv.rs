//! What kind of convolution an op is, whatever its layout.

use tfmill_dialect_hlo::dimensions::{ConvDims, Sliding};
use tfmill_dialect_hlo::recognize::{framed, pads_as_same};
use tfmill_ir::{DYNAMIC, Op, Type, Value, sym};

use crate::axes::{pick, sorting_order, with_size};

#[derive(Clone)]
pub struct Conv {
    pub input: Value,
    pub kernel: Value,
    pub result: Type,
    pub dims: ConvDims,
    /// An entry for each spatial axis.
    pub sliding: Vec<Sliding>,
    pub groups: i64,
}

/// The axes of a kernel, as [`ConvDims::orders`] lists them, in the layouts that targets want.
pub mod layout {
    pub const IHWO: &[i64] = &[0, 1, 2, 3];
    pub const OHWI: &[i64] = &[3, 1, 2, 0];
    pub const HWIO: &[i64] = &[2, 0, 1, 3];
    pub const HWOI: &[i64] = &[3, 0, 1, 2];
    pub const DHWIO: &[i64] = &[3, 0, 1, 2, 4];
}

impl Conv {
    /// `None` if it groups its batch or reverses its kernel, or if a rank is unknown.
    pub fn of(op: Op) -> Option<Self> {
        let ([input, kernel], dims) = (op.operand_array()?, ConvDims::of(op)?);
        let sliding = Sliding::of(op, dims.input_spatial.len())?;
        let is_ranked = [input.ty(), kernel.ty(), op.ty()]
            .iter()
            .all(|ty| ty.rank() == Some(sliding.len() + 2));
        let is_usual = op.int_attr(sym!("batch_group_count"))? == 1
            && sliding.iter().all(|axis| !axis.is_reversed);
        let groups = op.int_attr(sym!("feature_group_count")).filter(|&groups| groups > 0)?;
        (is_ranked && is_usual).then(|| Self {
            input,
            kernel,
            result: op.ty(),
            dims,
            sliding,
            groups,
        })
    }

    fn sizes(ty: Type, axes: &[i64]) -> Vec<i64> {
        pick(ty.shape().unwrap_or_default(), axes)
    }

    pub fn lengths(&self) -> Vec<i64> {
        Self::sizes(self.input.ty(), &self.dims.input_spatial)
    }

    pub fn window(&self) -> Vec<i64> {
        Self::sizes(self.kernel.ty(), &self.dims.kernel_spatial)
    }

    pub fn result_lengths(&self) -> Vec<i64> {
        Self::sizes(self.result, &self.dims.output_spatial)
    }

    pub fn input_channels(&self) -> i64 {
        Self::sizes(self.input.ty(), &[self.dims.input_feature])[0]
    }

    pub fn output_channels(&self) -> i64 {
        Self::sizes(self.kernel.ty(), &[self.dims.kernel_output])[0]
    }

    /// The padding of an image with its channels last.
    pub fn edges(&self) -> Vec<[i64; 2]> {
        framed(self.sliding.iter().map(|axis| axis.padding), [0; 2])
    }

    pub fn is_transposed(&self) -> bool {
        self.sliding.iter().any(|axis| axis.base_dilation > 1)
    }

    pub fn is_depthwise(&self) -> bool {
        self.sliding.len() == 2 && self.groups == self.input_channels()
    }

    /// Whether each output channel comes from the input channel of its number alone.
    pub fn is_channelwise(&self) -> bool {
        self.is_depthwise() && self.groups == self.output_channels()
    }

    /// The layout in which a `tfl` op takes the kernel.
    pub fn lite_layout(&self) -> Option<&'static [i64]> {
        match self.sliding.len() {
            2 if self.is_depthwise() && !self.is_transposed() => Some(layout::IHWO),
            2 => Some(layout::OHWI),
            3 => Some(layout::DHWIO),
            _ => None,
        }
    }

    /// Whether the images have their channels last, and the kernel has this layout.
    pub fn is_laid_out(&self, layout: &[i64]) -> bool {
        let [input, kernel, output] = self.dims.orders();
        input.is_sorted() && output.is_sorted() && kernel == layout
    }

    /// The transpose that gives the kernel this layout.
    pub fn kernel_order(&self, layout: &[i64]) -> Vec<i64> {
        pick(&self.dims.orders()[1], &sorting_order(layout))
    }

    pub fn padding_name(&self) -> Option<&'static str> {
        padding_name(&self.sliding, &self.lengths(), &self.window())
    }

    /// The padding of the strided convolution whose gradient this is, if TensorFlow has a name for it.
    pub fn transposed_padding_name(&self) -> Option<&'static str> {
        let is_plain = |axis: &Sliding| axis.stride == 1 && axis.window_dilation == 1;
        let is_known = !self.lengths().contains(&DYNAMIC) && !self.window().contains(&DYNAMIC);
        (self.sliding.len() == 2 && self.sliding.iter().all(is_plain) && is_known).then_some(())?;
        let (window, lengths, results) = (self.window(), self.lengths(), self.result_lengths());
        let fits = |name: &&str| {
            self.sliding.iter().enumerate().all(|(index, axis)| {
                let (size, stride) = (window[index], axis.base_dilation);
                let reach = (lengths[index] - 1) * stride + size;
                let (before, steps) = match *name {
                    "VALID" => (0, (results[index] - size).div_euclid(stride) + 1),
                    _ => (
                        (reach - results[index]).max(0) / 2,
                        (results[index] + stride - 1) / stride,
                    ),
                };
                let is_whole = *name == "VALID" || results[index] == lengths[index] * stride;
                is_whole && steps == lengths[index] && axis.padding[0] == size - 1 - before
            })
        };
        ["VALID", "SAME"].into_iter().find(fits)
    }

    /// The part of a channelwise convolution that gives one channel. `slice` cuts that channel out
    /// of a value, along an axis.
    pub fn one_channel(&self, slice: impl Fn(Value, usize) -> Option<Value>) -> Option<Self> {
        Some(Self {
            input: slice(self.input, self.dims.input_feature as usize)?,
            kernel: slice(self.kernel, self.dims.kernel_output as usize)?,
            result: with_size(self.result, self.dims.output_feature as usize, 1)?,
            groups: 1,
            ..self.clone()
        })
    }

    /// Whether it spreads each channel and interpolates linearly, so that the corners stay in place.
    pub fn is_bilinear_resize(&self) -> bool {
        let Some(weights) = self.kernel.constant_tensor() else { return false };
        let (window, lengths) = (self.window(), self.lengths());
        let aligns_corners = self.sliding.iter().enumerate().all(|(index, axis)| {
            let reach = axis.base_dilation - 1;
            let spread = (lengths[index] - 1) * axis.base_dilation;
            window[index] == 2 * reach + 1
                && (axis.padding, axis.window_dilation) == ([reach; 2], 1)
                && spread >= 0
                && spread % axis.stride == 0
        });
        let weight = |index: usize| -> f64 {
            let along = |(&axis, sliding): (&i64, &Sliding)| {
                let (length, inner) =
                    (weights.shape()[axis as usize], &weights.shape()[axis as usize + 1..]);
                let place = index as i64 / inner.iter().product::<i64>() % length;
                1.0 - (place - length / 2).abs() as f64 / sliding.base_dilation as f64
            };
            self.dims.kernel_spatial.iter().zip(&self.sliding).map(along).product()
        };
        let is_triangle =
            |index| weights.float_at(index).is_some_and(|own| (own - weight(index)).abs() < 1e-6);
        self.is_channelwise() && aligns_corners && (0..weights.len()).all(is_triangle)
    }
}

/// `VALID` or `SAME`, if one of them pads just so.
pub fn padding_name(sliding: &[Sliding], lengths: &[i64], window: &[i64]) -> Option<&'static str> {
    if sliding.iter().all(|axis| axis.padding == [0; 2]) {
        return Some("VALID");
    }
    pads_as_same(sliding, lengths, window).then_some("SAME")
}
