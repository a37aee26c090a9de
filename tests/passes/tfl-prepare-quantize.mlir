// RUN: -tfl-prepare-quantize='quantize-signed=true post-training-quantize=true'

func.func @dense_softmax(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0, 0.5], [0.25, 0.0, 4.0]]> : tensor<2x3xf32>
  %b = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %s = "quantfork.stats"(%x) {layerStats = dense<[-1.0, 3.0]> : tensor<2xf32>} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %y = "tfl.fully_connected"(%s, %w, %b) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<1x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  %t = "quantfork.stats"(%y) {layerStats = dense<[-4.0, 4.0]> : tensor<2xf32>} : (tensor<1x2xf32>) -> tensor<1x2xf32>
  %p = "tfl.softmax"(%t) {beta = 1.0 : f32} : (tensor<1x2xf32>) -> tensor<1x2xf32>
  %u = "quantfork.stats"(%p) {layerStats = dense<[0.0, 0.9]> : tensor<2xf32>} : (tensor<1x2xf32>) -> tensor<1x2xf32>
  return %u : tensor<1x2xf32>
}

func.func @join(%a: tensor<2x!quant.uniform<i8:f32, 0.5:-3>>, %b: tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<4x!quant.uniform<i8:f32, 0.25:7>> {
  %x = "tfl.dequantize"(%a) : (tensor<2x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<2xf32>
  %y = "tfl.dequantize"(%b) : (tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<2xf32>
  %z = "tfl.concatenation"(%x, %y) {fused_activation_function = "NONE", axis = 0 : i32} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %q = "tfl.quantize"(%z) {qtype = tensor<4x!quant.uniform<i8:f32, 0.25:7>>} : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.25:7>>
  return %q : tensor<4x!quant.uniform<i8:f32, 0.25:7>>
}

// The second channel gets coarser weights, so that its bias fits 32 bits.
func.func @large_bias(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<0.001> : tensor<2x3xf32>
  %b = arith.constant dense<[0.5, 9.0e4]> : tensor<2xf32>
  %s = "quantfork.stats"(%x) {layerStats = dense<[-0.001, 0.001]> : tensor<2xf32>} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %y = "tfl.fully_connected"(%s, %w, %b) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<1x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
