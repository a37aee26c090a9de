//! The records that say what each axis of an op is for, and the windows of an op.

use std::fmt;

use tfmill_ir::{Attr, Name, Op, sym};

use crate::{Family, attrs};

trait Field: Sized {
    fn from_list(list: &[i64]) -> Option<Self>;
    fn as_list(&self) -> &[i64];
}

impl Field for i64 {
    fn from_list(list: &[i64]) -> Option<Self> {
        list.first().copied()
    }

    fn as_list(&self) -> &[i64] {
        std::slice::from_ref(self)
    }
}

impl Field for Vec<i64> {
    fn from_list(list: &[i64]) -> Option<Self> {
        Some(list.to_vec())
    }

    fn as_list(&self) -> &[i64] {
        self
    }
}

/// The fields are in the order of [`attrs::RECORDS`].
macro_rules! records {
    ($($name:ident $mnemonic:literal in $attr:literal { $($field:ident: $ty:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $(pub $field: $ty),*
        }

        impl $name {
            pub fn attr_name() -> Name {
                sym!($attr)
            }

            pub fn of(op: Op) -> Option<Self> {
                Self::from_fields(&attrs::as_record(op.attr(Self::attr_name())?, $mnemonic)?)
            }

            pub fn from_fields(fields: &[Vec<i64>]) -> Option<Self> {
                let mut fields = fields.iter();
                Some(Self { $($field: Field::from_list(fields.next()?)?),* })
            }

            pub fn to_attr(&self, family: Family) -> Attr {
                attrs::record(family.name(), $mnemonic, &[$(self.$field.as_list()),*])
            }
        }
    )*};
}

records! {
    ConvDims "conv" in "dimension_numbers" {
        input_batch: i64,
        input_feature: i64,
        input_spatial: Vec<i64>,
        kernel_input: i64,
        kernel_output: i64,
        kernel_spatial: Vec<i64>,
        output_batch: i64,
        output_feature: i64,
        output_spatial: Vec<i64>,
    }
    DotDims "dot" in "dot_dimension_numbers" {
        lhs_batching: Vec<i64>,
        rhs_batching: Vec<i64>,
        lhs_contracting: Vec<i64>,
        rhs_contracting: Vec<i64>,
    }
    GatherDims "gather" in "dimension_numbers" {
        offset: Vec<i64>,
        collapsed: Vec<i64>,
        operand_batching: Vec<i64>,
        indices_batching: Vec<i64>,
        index_map: Vec<i64>,
        index_vector: i64,
    }
    ScatterDims "scatter" in "scatter_dimension_numbers" {
        update_window: Vec<i64>,
        inserted: Vec<i64>,
        operand_batching: Vec<i64>,
        indices_batching: Vec<i64>,
        index_map: Vec<i64>,
        index_vector: i64,
    }
}

impl ConvDims {
    /// NHWC images and an HWIO filter, with any number of spatial axes.
    pub fn channels_last(spatial: i64) -> Self {
        let image: Vec<i64> = [0].into_iter().chain(1..=spatial + 1).collect();
        let kernel: Vec<i64> =
            [spatial].into_iter().chain(0..spatial).chain([spatial + 1]).collect();
        Self::from_orders([&image, &kernel, &image])
    }

    /// The axes of the input, the kernel and the output. Images go batch, spatial, feature. The
    /// kernel goes input feature, spatial, output feature.
    pub fn orders(&self) -> [Vec<i64>; 3] {
        [
            [&[self.input_batch], &self.input_spatial[..], &[self.input_feature]].concat(),
            [&[self.kernel_input], &self.kernel_spatial[..], &[self.kernel_output]].concat(),
            [&[self.output_batch], &self.output_spatial[..], &[self.output_feature]].concat(),
        ]
    }

    /// # Panics
    /// If an order has fewer than two axes.
    pub fn from_orders(orders: [&[i64]; 3]) -> Self {
        let [input, kernel, output] = orders
            .map(|order| (order[0], order[order.len() - 1], order[1..order.len() - 1].to_vec()));
        Self {
            input_batch: input.0,
            input_feature: input.1,
            input_spatial: input.2,
            kernel_input: kernel.0,
            kernel_output: kernel.1,
            kernel_spatial: kernel.2,
            output_batch: output.0,
            output_feature: output.1,
            output_spatial: output.2,
        }
    }
}

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`
impl fmt::Display for ConvDims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |order: &[i64], ends: [&str; 2]| {
            let label = |axis: i64| match order.iter().position(|&other| other == axis) {
                Some(0) => ends[0].to_owned(),
                Some(place) if place == order.len() - 1 => ends[1].to_owned(),
                Some(place) => (place - 1).to_string(),
                None => "?".to_owned(),
            };
            (0..order.len() as i64).map(label).collect::<Vec<_>>().join(", ")
        };
        let [input, kernel, output] = self.orders();
        let image = ["b", "f"];
        write!(
            f,
            "[{}]x[{}]->[{}]",
            spell(&input, image),
            spell(&kernel, ["i", "o"]),
            spell(&output, image)
        )
    }
}

/// How a convolution or a window reduction moves along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sliding {
    pub stride: i64,
    pub padding: [i64; 2],
    /// The distance to which the input's elements are spread.
    pub base_dilation: i64,
    pub window_dilation: i64,
    pub is_reversed: bool,
}

impl Sliding {
    /// Stops at each element, and nowhere else.
    pub const PLAIN: Self = Self {
        stride: 1,
        padding: [0; 2],
        base_dilation: 1,
        window_dilation: 1,
        is_reversed: false,
    };

    /// One for each of `count` axes. `None` if an attribute has another length, or is not positive.
    pub fn of(op: Op, count: usize) -> Option<Vec<Self>> {
        let list = |names: [&str; 2], length: usize, default: i64| {
            let given = names.into_iter().find_map(|name| op.ints_attr(name.into()));
            let list = given.filter(|list| !list.is_empty()).unwrap_or(vec![default; length]);
            let is_valid =
                |&item: &i64| (default == 0 || item > 0) && item.unsigned_abs() < 1 << 31;
            (list.len() == length && list.iter().all(is_valid)).then_some(list)
        };
        let strides = list(["window_strides"; 2], count, 1)?;
        let padding = list(["padding"; 2], 2 * count, 0)?;
        let base = list(["lhs_dilation", "base_dilations"], count, 1)?;
        let window = list(["rhs_dilation", "window_dilations"], count, 1)?;
        let reversed = list(["window_reversal"; 2], count, 0)?;
        let along = |axis: usize| Self {
            stride: strides[axis],
            padding: [padding[2 * axis], padding[2 * axis + 1]],
            base_dilation: base[axis],
            window_dilation: window[axis],
            is_reversed: reversed[axis] != 0,
        };
        Some((0..count).map(along).collect())
    }

    /// How many times a window of `size` stops along `length`. Negative sizes are unknown.
    pub fn positions(self, length: i64, size: i64) -> i64 {
        if length < 0 || size < 0 {
            return tfmill_ir::DYNAMIC;
        }
        let spread =
            |count: i64, gap: i64| (count - 1).saturating_mul(gap).saturating_add(1).max(0);
        let padded =
            spread(length, self.base_dilation).saturating_add(self.padding[0] + self.padding[1]);
        let room = padded.saturating_sub(spread(size, self.window_dilation));
        if room < 0 || padded == 0 { 0 } else { room / self.stride + 1 }
    }
}
