// RUN: -sink-variable-as-named-array

func.func @main() -> (tensor<f32>, tensor<f32>) {
  %weight = "tf.VarHandleOp"() {container = "", shared_name = "weight"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %state = "tf.VarHandleOp"() {container = "", shared_name = "state"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %w = "tf.ReadVariableOp"(%weight) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %s = "tf.ReadVariableOp"(%state) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %y = "tf.IfrtCall"(%s, %w) {program_id = 1, variable_arg_indices = []} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%state, %y) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return %y, %w : tensor<f32>, tensor<f32>
}
