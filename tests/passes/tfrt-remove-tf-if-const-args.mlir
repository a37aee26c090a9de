// RUN: -tfrt-remove-tf-if-const-args

func.func @main(%p: tensor<i1>) -> tensor<f32> {
  %c = "tf.Const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %y = "tf.If"(%p, %c) {then_branch = @sine, else_branch = @cosine, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @sine(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @cosine(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Cos"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
