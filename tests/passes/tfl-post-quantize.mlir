// RUN: -tfl-prepare-quantize='quantize-signed=true post-training-quantize=true' -tfl-quantize -tfl-post-quantize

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
