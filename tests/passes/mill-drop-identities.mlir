// RUN: -mill-drop-identities

func.func @dropped(%x: tensor<2xf32>) -> tensor<*xf32> {
  "tf.NoOp"() : () -> ()
  %0 = "tf.StopGradient"(%x) : (tensor<2xf32>) -> tensor<*xf32>
  %1:2 = "tf.IdentityN"(%0, %x) : (tensor<*xf32>, tensor<2xf32>) -> (tensor<*xf32>, tensor<2xf32>)
  %2 = "tf.Mul"(%1#0, %1#1) : (tensor<*xf32>, tensor<2xf32>) -> tensor<*xf32>
  return %2 : tensor<*xf32>
}

// The first reads a reference, and the second gives the result its declared type.
func.func @kept(%ref: tensor<2x!tf_type.f32ref>) -> tensor<*xf32> {
  %0 = "tf.Identity"(%ref) : (tensor<2x!tf_type.f32ref>) -> tensor<2xf32>
  %1 = "tf.Identity"(%0) : (tensor<2xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
