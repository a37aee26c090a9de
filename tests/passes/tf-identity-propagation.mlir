// RUN: -tf-identity-propagation

func.func @main(%x: tensor<f32>) -> (tensor<*xf32>, tensor<f32>) {
  %wide = "tf.Identity"(%x) : (tensor<f32>) -> tensor<*xf32>
  %y = "tf.Exp"(%wide) : (tensor<*xf32>) -> tensor<f32>
  %z = "tf.Identity"(%y) : (tensor<f32>) -> tensor<f32>
  return %wide, %z : tensor<*xf32>, tensor<f32>
}
