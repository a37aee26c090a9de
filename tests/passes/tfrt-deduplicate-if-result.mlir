// RUN: -tfrt-deduplicate-if-result

func.func @main(%p: tensor<i1>, %x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %r:3 = "tf.If"(%p, %x, %y) {then_branch = @same, else_branch = @ends, is_stateless = true} : (tensor<i1>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>)
  return %r#0, %r#1, %r#2 : tensor<f32>, tensor<f32>, tensor<f32>
}
func.func private @same(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  return %x, %x, %x : tensor<f32>, tensor<f32>, tensor<f32>
}
func.func private @ends(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  return %y, %x, %y : tensor<f32>, tensor<f32>, tensor<f32>
}
