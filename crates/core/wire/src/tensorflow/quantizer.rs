//! The messages that the quantizers keep in attributes and locations.

use crate::protobuf::{Ignored, message};

message! {
    /// At most one dimension. Without any, the op's output channels are meant.
    QuantizedDimension { 1 dimension: Vec<i32> }
    QuantizedType { 1 dimension_specs: Option<QuantizedDimension>, 2 per_tensor_specs: Ignored }
    QuantizedInput { 1 key: i32, 2 value: Option<QuantizedType> }
    QuantizedInputs { 1 input_quantized_types: Vec<QuantizedInput> }
    QuantizationMethod {
        1 no_quantization: Ignored,
        2 static_range_ptq: Option<QuantizedInputs>,
        3 weight_only_ptq: Option<QuantizedInputs>,
    }
    QuantizationUnit { 1 op_type: String, 2 node_name: String, 3 func_name: String }

    XlaDotDimensions {
        1 lhs_contracting_dimensions: Vec<i64>,
        2 rhs_contracting_dimensions: Vec<i64>,
        3 lhs_batch_dimensions: Vec<i64>,
        4 rhs_batch_dimensions: Vec<i64>,
    }
    XlaGatherDimensions {
        1 offset_dims: Vec<i64>,
        2 collapsed_slice_dims: Vec<i64>,
        3 start_index_map: Vec<i64>,
        4 index_vector_dim: i64,
    }
    XlaConvolutionDimensions {
        3 kernel_input_feature_dimension: i64,
        4 kernel_output_feature_dimension: i64,
        6 kernel_spatial_dimensions: Vec<i64>,
        7 input_batch_dimension: i64,
        8 input_feature_dimension: i64,
        9 output_batch_dimension: i64,
        10 output_feature_dimension: i64,
        11 input_spatial_dimensions: Vec<i64>,
        12 output_spatial_dimensions: Vec<i64>,
    }
    UniformConvolutionDimensions {
        1 input_batch_dimension: i64,
        2 input_feature_dimension: i64,
        3 input_spatial_dimensions: Vec<i64>,
        4 kernel_input_feature_dimension: i64,
        5 kernel_output_feature_dimension: i64,
        6 kernel_spatial_dimensions: Vec<i64>,
        7 output_batch_dimension: i64,
        8 output_feature_dimension: i64,
        9 output_spatial_dimensions: Vec<i64>,
    }
}
