// RUN: -tfrt-merge-tf-if-ops

// The last op has effects, and may not overtake the write.
func.func @main(%p: tensor<i1>, %x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %a = "tf.If"(%p, %x) {then_branch = @sine, else_branch = @cosine, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %b = "tf.If"(%p, %x) {then_branch = @cosine, else_branch = @cosine, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  %c = "tf.If"(%p, %x) {then_branch = @sine, else_branch = @sine, is_stateless = false} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  return %a, %b, %c : tensor<f32>, tensor<f32>, tensor<f32>
}
func.func private @sine(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @cosine(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Cos"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
