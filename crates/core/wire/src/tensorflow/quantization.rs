//! The ranges that a user can give the converter, by layer.

use crate::protobuf::{Ignored, message};

message! {
    MinMax { 1 min: f32, 2 max: f32 }

    QuantizationParams { 1 min_max: Option<MinMax> }

    QuantizationMeta { 1 num_bits: i32, 2 quantize_axis: i32, 3 range_min: Ignored, 4 range_max: Ignored }

    /// With several `params`, they are for the slices along an axis.
    QuantizationEntry {
        1 name: String,
        2 name_regex: String,
        3 params: Vec<QuantizationParams>,
        5 meta: Option<QuantizationMeta>,
    }

    QuantizationInfo { 1 entries: Vec<QuantizationEntry> }
}
