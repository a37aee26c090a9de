// RUN: -mill-sink-transposes
func.func @offset_then_mean(%x: tensor<1x4x5x2xf32>) -> tensor<1x2xf32> {
  %order = arith.constant dense<[0, 3, 1, 2]> : tensor<4xi32>
  %offset = arith.constant dense<[[[1.0]], [[2.0]]]> : tensor<2x1x1xf32>
  %axes = arith.constant dense<[2, 3]> : tensor<2xi32>
  %0 = "tfl.transpose"(%x, %order) : (tensor<1x4x5x2xf32>, tensor<4xi32>) -> tensor<1x2x4x5xf32>
  %1 = tfl.add(%0, %offset) {fused_activation_function = "NONE"} : (tensor<1x2x4x5xf32>, tensor<2x1x1xf32>) -> tensor<1x2x4x5xf32>
  %2 = "tfl.mean"(%1, %axes) {keep_dims = false} : (tensor<1x2x4x5xf32>, tensor<2xi32>) -> tensor<1x2xf32>
  return %2 : tensor<1x2xf32>
}
