// RUN: -tf-saved-model-lower-variable-ops-to-mlprogram

// A variable with another kind of use stays whole.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %plain = "tf.VarHandleOp"() {container = "", shared_name = "plain"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  "tf.AssignVariableOp"(%plain, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %summed = "tf.VarHandleOp"() {container = "", shared_name = "summed"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  "tf.AssignAddVariableOp"(%summed, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %y = "tf.ReadVariableOp"(%summed) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %y : tensor<f32>
}
