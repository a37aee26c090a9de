// RUN: -tfrt-optimize-tf-control-flow-side-effect

func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %h = "tf.VarHandleOp"() {container = "", shared_name = "changing"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  "tf.AssignVariableOp"(%h, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %a = "tf.If"(%p, %x) {then_branch = @reads_fixed, else_branch = @reads_fixed, is_stateless = false} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  %b = "tf.If"(%p, %x) {then_branch = @reads_fixed, else_branch = @reads_changing, is_stateless = false} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  return %a, %b : tensor<f32>, tensor<f32>
}
func.func private @reads_fixed(%x: tensor<f32>) -> tensor<f32> {
  %h = "tf.VarHandleOp"() {container = "", shared_name = "fixed"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %y = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @reads_changing(%x: tensor<f32>) -> tensor<f32> {
  %h = "tf.VarHandleOp"() {container = "", shared_name = "changing"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %y = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %y : tensor<f32>
}
