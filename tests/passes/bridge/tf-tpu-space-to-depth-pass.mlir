// RUN: -tf-tpu-space-to-depth-pass

func.func @main(%i: tensor<!tf_type.resource>, %w: tensor<3x3x1x5xf32>) {
  %x = "tf.IteratorGetNext"(%i) : (tensor<!tf_type.resource>) -> tensor<1x8x8x1xf32>
  %y = "tf_device.cluster_func"(%x, %w) {func = @step} : (tensor<1x8x8x1xf32>, tensor<3x3x1x5xf32>) -> tensor<3x3x1x5xf32>
  return
}

func.func private @step(%x: tensor<1x8x8x1xf32>, %w: tensor<3x3x1x5xf32>) -> tensor<3x3x1x5xf32> {
  %m = "tf.Const"() {value = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %s = "tf.Const"() {value = dense<[3, 3, 1, 5]> : tensor<4xi32>} : () -> tensor<4xi32>
  %p = "tf.Pad"(%x, %m) : (tensor<1x8x8x1xf32>, tensor<4x2xi32>) -> tensor<1x10x10x1xf32>
  %y = "tf.Conv2D"(%p, %w) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x10x10x1xf32>, tensor<3x3x1x5xf32>) -> tensor<1x4x4x5xf32>
  %g = "tf.Conv2DBackpropFilter"(%p, %s, %y) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x10x10x1xf32>, tensor<4xi32>, tensor<1x4x4x5xf32>) -> tensor<3x3x1x5xf32>
  return %g : tensor<3x3x1x5xf32>}
