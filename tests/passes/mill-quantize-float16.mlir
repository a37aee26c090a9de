// RUN: -mill-quantize-float16

// Weights are stored in half precision, and widened as the model runs.
func.func @main(%x: tensor<1x512xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<0.5> : tensor<2x512xf32>
  %none = "tfl.no_value"() {value} : () -> none
  %0 = "tfl.fully_connected"(%x, %w, %none) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<1x512xf32>, tensor<2x512xf32>, none) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}
