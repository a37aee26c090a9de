// RUN: -tfl-prepare-tf
func.func @convolution(%x: tensor<1x5x5x2xf32>, %w: tensor<3x3x2x4xf32>) -> tensor<1x3x3x4xf32> {
  %0 = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<1x5x5x2xf32>, tensor<3x3x2x4xf32>) -> tensor<1x3x3x4xf32>
  return %0 : tensor<1x3x3x4xf32>
}

func.func @slice_with_ellipsis(%x: tensor<4x5x6xf32>) -> tensor<4x5x2xf32> {
  %begin = arith.constant dense<[0, 1]> : tensor<2xi32>
  %end = arith.constant dense<[0, 3]> : tensor<2xi32>
  %step = arith.constant dense<1> : tensor<2xi32>
  %0 = "tf.StridedSlice"(%x, %begin, %end, %step) {ellipsis_mask = 1} : (tensor<4x5x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<4x5x2xf32>
  return %0 : tensor<4x5x2xf32>
}
