// RUN: -tfl-identify-dilated-conv

func.func @same_padding(%x: tensor<1x12x12x3xf32>, %w: tensor<3x3x3x4xf32>) -> tensor<1x12x12x4xf32> {
  %block = arith.constant dense<2> : tensor<2xi32>
  %paddings = arith.constant dense<2> : tensor<2x2xi32>
  %crops = arith.constant dense<0> : tensor<2x2xi32>
  %0 = "tf.SpaceToBatchND"(%x, %block, %paddings) : (tensor<1x12x12x3xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<4x8x8x3xf32>
  %1 = "tf.Conv2D"(%0, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<4x8x8x3xf32>, tensor<3x3x3x4xf32>) -> tensor<4x6x6x4xf32>
  %2 = "tf.BatchToSpaceND"(%1, %block, %crops) : (tensor<4x6x6x4xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x12x12x4xf32>
  return %2 : tensor<1x12x12x4xf32>
}

// All the padding is on one side, which neither SAME nor VALID can say.
func.func @causal_padding(%x: tensor<1x12x12x3xf32>, %w: tensor<3x3x3x4xf32>) -> tensor<1x12x12x4xf32> {
  %block = arith.constant dense<2> : tensor<2xi32>
  %paddings = arith.constant dense<[[4, 0], [4, 0]]> : tensor<2x2xi32>
  %crops = arith.constant dense<0> : tensor<2x2xi32>
  %0 = "tf.SpaceToBatchND"(%x, %block, %paddings) : (tensor<1x12x12x3xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<4x8x8x3xf32>
  %1 = "tf.Conv2D"(%0, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<4x8x8x3xf32>, tensor<3x3x3x4xf32>) -> tensor<4x6x6x4xf32>
  %2 = "tf.BatchToSpaceND"(%1, %block, %crops) : (tensor<4x6x6x4xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x12x12x4xf32>
  return %2 : tensor<1x12x12x4xf32>
}

// The bias fits the six columns of a block, not the twelve of the result.
func.func @bias_along_the_width(%x: tensor<1x12x12xf32>, %w: tensor<3x3x1x1xf32>, %b: tensor<6xf32>) -> tensor<1x12x12xf32> {
  %block = arith.constant dense<2> : tensor<2xi32>
  %paddings = arith.constant dense<2> : tensor<2x2xi32>
  %crops = arith.constant dense<0> : tensor<2x2xi32>
  %last = arith.constant dense<3> : tensor<i32>
  %0 = "tf.SpaceToBatchND"(%x, %block, %paddings) : (tensor<1x12x12xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<4x8x8xf32>
  %1 = "tf.ExpandDims"(%0, %last) : (tensor<4x8x8xf32>, tensor<i32>) -> tensor<4x8x8x1xf32>
  %2 = "tf.Conv2D"(%1, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<4x8x8x1xf32>, tensor<3x3x1x1xf32>) -> tensor<4x6x6x1xf32>
  %3 = "tf.Squeeze"(%2) {squeeze_dims = [3]} : (tensor<4x6x6x1xf32>) -> tensor<4x6x6xf32>
  %4 = "tf.BiasAdd"(%3, %b) : (tensor<4x6x6xf32>, tensor<6xf32>) -> tensor<4x6x6xf32>
  %5 = "tf.BatchToSpaceND"(%4, %block, %crops) : (tensor<4x6x6xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x12x12xf32>
  return %5 : tensor<1x12x12xf32>
}
