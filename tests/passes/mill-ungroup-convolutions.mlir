// RUN: -mill-ungroup-convolutions

func.func @two_groups(%x: tensor<?x8x8x4xf32>, %filter: tensor<3x3x2x6xf32>) -> tensor<?x6x6x6xf32> {
  %0 = "tf.Conv2D"(%x, %filter) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<?x8x8x4xf32>, tensor<3x3x2x6xf32>) -> tensor<?x6x6x6xf32>
  return %0 : tensor<?x6x6x6xf32>
}

func.func @depthwise(%x: tensor<1x8x8x4xf32>, %filter: tensor<3x3x1x8xf32>) -> tensor<1x4x4x8xf32> {
  %0 = "tf.Conv2D"(%x, %filter) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<1x8x8x4xf32>, tensor<3x3x1x8xf32>) -> tensor<1x4x4x8xf32>
  return %0 : tensor<1x4x4x8xf32>
}

func.func @one_group(%x: tensor<1x8x8x1xf32>, %filter: tensor<3x3x1x8xf32>) -> tensor<1x8x8x8xf32> {
  %0 = "tf.Conv2D"(%x, %filter) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x8x8x1xf32>, tensor<3x3x1x8xf32>) -> tensor<1x8x8x8xf32>
  return %0 : tensor<1x8x8x8xf32>
}
