// RUN: -tf-layout-assignment=force-data-format=NCHW
func.func @f(%x: tensor<1x4x4x3xf32>, %w: tensor<1x1x3x3xf32>, %bias: tensor<3xf32>) -> tensor<1x4x4x3xf32> {
  %0 = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x4x4x3xf32>, tensor<1x1x3x3xf32>) -> tensor<1x4x4x3xf32>
  %1 = "tf.BiasAdd"(%0, %bias) : (tensor<1x4x4x3xf32>, tensor<3xf32>) -> tensor<1x4x4x3xf32>
  %2 = "tf.Relu"(%1) : (tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %2 : tensor<1x4x4x3xf32>
}

// Only the first input is sure to have four axes.
func.func @unranked(%x: tensor<*xf32>, %w: tensor<1x1x3x3xf32>, %bias: tensor<3xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %0 = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<*xf32>, tensor<1x1x3x3xf32>) -> tensor<*xf32>
  %1 = "tf.BiasAdd"(%0, %bias) : (tensor<*xf32>, tensor<3xf32>) -> tensor<*xf32>
  %2 = "tf.BiasAdd"(%x, %bias) : (tensor<*xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %1, %2 : tensor<*xf32>, tensor<*xf32>
}
