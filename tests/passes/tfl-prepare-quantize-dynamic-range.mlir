// RUN: -tfl-prepare-quantize-dynamic-range=min-elements-for-weights=6 -tfl-quantize=enable-dynamic-range-quantization=true

func.func @dense(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0, 0.5], [0.25, 0.0, 4.0]]> : tensor<2x3xf32>
  %b = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %y = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<1x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

func.func @too_small(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<1.0> : tensor<2x2xf32>
  %n = "tfl.no_value"() {value} : () -> none
  %y = "tfl.fully_connected"(%x, %w, %n) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<1x2xf32>, tensor<2x2xf32>, none) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
