// RUN: -tfl-optimize
func.func @scale_and_activation(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0]]> : tensor<2x2xf32>
  %b = arith.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %c = arith.constant dense<[2.0, 10.0]> : tensor<2xf32>
  %0 = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<3x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %1 = tfl.mul(%0, %c) {fused_activation_function = "NONE"} : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %2 = "tfl.relu"(%1) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// The offset varies by row, so it is no bias.
func.func @offset_by_row(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %b = arith.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %c = arith.constant dense<[[2.0], [10.0]]> : tensor<2x1xf32>
  %0 = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %1 = tfl.add(%0, %c) {fused_activation_function = "NONE"} : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// Without the kept axis, the sums broadcast along the wrong one, so this is no softmax.
func.func @sums_across(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %axis = arith.constant dense<1> : tensor<1xi32>
  %0 = "tfl.exp"(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = "tfl.sum"(%0, %axis) {keep_dims = false} : (tensor<2x2xf32>, tensor<1xi32>) -> tensor<2xf32>
  %2 = tfl.div(%0, %1) {fused_activation_function = "NONE"} : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}
