// RUN: -tf-move-transposes=direction=end
func.func @axes_that_swap_keep_their_transpose(%x: tensor<2x3x4xf32>) -> tensor<3x2xf32> {
  %order = "tf.Const"() {value = dense<[1, 0, 2]> : tensor<3xi32>} : () -> tensor<3xi32>
  %last = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = "tf.Transpose"(%x, %order) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x2x4xf32>
  %1 = "tf.Tanh"(%0) : (tensor<3x2x4xf32>) -> tensor<3x2x4xf32>
  %2 = "tf.Mean"(%1, %last) : (tensor<3x2x4xf32>, tensor<1xi32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}
