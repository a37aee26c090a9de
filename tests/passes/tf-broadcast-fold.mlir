// RUN: -tf-broadcast-fold
func.func @f(%a: tensor<1x4x4x3xf32>, %v: tensor<3xf32>) -> (tensor<1x4x4x3xf32>, tensor<1x4x4x3xf32>) {
  %shape = "tf.Const"() {value = dense<[1, 4, 4, 3]> : tensor<4xi32>} : () -> tensor<4xi32>
  %wide = "tf.BroadcastTo"(%v, %shape) : (tensor<3xf32>, tensor<4xi32>) -> tensor<1x4x4x3xf32>
  %folded = "tf.Sub"(%a, %wide) : (tensor<1x4x4x3xf32>, tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %needed = "tf.Sub"(%v, %wide) : (tensor<3xf32>, tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %folded, %needed : tensor<1x4x4x3xf32>, tensor<1x4x4x3xf32>
}
