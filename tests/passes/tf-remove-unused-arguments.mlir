// RUN: -tf-remove-unused-arguments
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %r:2 = call @f(%a, %b, %c) : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return %r#0, %r#1 : tensor<2xf32>, tensor<2xf32>
}
func.func private @f(%ignored: tensor<2xf32>, %handed_back: tensor<2xf32>, %used: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = "tf.Tanh"(%used) : (tensor<2xf32>) -> tensor<2xf32>
  return %handed_back, %0 : tensor<2xf32>, tensor<2xf32>
}
