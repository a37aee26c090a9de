// RUN: -tf-stablehlo-quantize-composite-functions

func.func @main(%x: tensor<3x2xf32>) -> tensor<2x3xf32> {
  %w = stablehlo.constant dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[0.5, -0.25]> : tensor<2xf32>
  %s = "quantization.stats"(%x) {layerStats = dense<[-1.0, 3.0]> : tensor<2xf32>} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %c = "tf.XlaCallModule"(%s, %w, %b) {Sout = [#tf_type.shape<3x2>], _entry_function = @composite_dot_general_with_bias_fn_1, _quantization_method = "static_range_ptq {}", _tfl_quant_trait = "fully_quantizable", module = "", platforms = ["CPU"], version = 9} : (tensor<3x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %m = "quantization.stats"(%c) {layerStats = dense<[-2.0, 5.0]> : tensor<2xf32>} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %y = stablehlo.transpose %m, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func private @composite_dot_general_with_bias_fn_1(%x: tensor<3x2xf32>, %w: tensor<2x2xf32>, %b: tensor<2xf32>) -> tensor<3x2xf32> attributes {_from_xla_call_module} {
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %spread = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<2xf32>) -> tensor<3x2xf32>
  %s = stablehlo.add %p, %spread : tensor<3x2xf32>
  return %s : tensor<3x2xf32>
}
