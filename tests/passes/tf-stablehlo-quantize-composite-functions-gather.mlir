// RUN: -tf-stablehlo-quantize-composite-functions
func.func @main(%x: tensor<3x2xf32>, %i: tensor<2x1xi32>, %p: tensor<2x2xi1>) -> tensor<2x2xf32> {
  %k = stablehlo.constant dense<0.5> : tensor<2x2xf32>
  %s = "quantization.stats"(%x) {layerStats = dense<[-1.0, 3.0]> : tensor<2xf32>} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %c = "tf.XlaCallModule"(%s, %i) {Sout = [#tf_type.shape<2x2>], _entry_function = @composite_gather_fn, _original_entry_function = "composite_gather_fn", _quantization_method = "static_range_ptq {}", _tfl_quant_trait = "fully_quantizable", module = "", version = 5} : (tensor<3x2xf32>, tensor<2x1xi32>) -> tensor<2x2xf32>
  %m = "quantization.stats"(%c) {layerStats = dense<[-0.5, 2.0]> : tensor<2xf32>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = stablehlo.select %p, %m, %k : tensor<2x2xi1>, tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
func.func private @composite_gather_fn(%x: tensor<3x2xf32>, %i: tensor<2x1xi32>) -> tensor<2x2xf32> attributes {_from_xla_call_module} {
  %0 = "stablehlo.gather"(%x, %i) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 2>} : (tensor<3x2xf32>, tensor<2x1xi32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
