// RUN: -tf-promote-var-handles-to-args

func.func @main(%a: tensor<!tf_type.resource<tensor<f32>>> {tf.x = 1}, %b: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> tensor<f32> {
  %v = "tf.VarHandleOp"() {container = "c", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %u = "tf.VarHandleOp"() {container = "c", shared_name = "u"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %w = "tf.VarHandleOp"() {container = "c", shared_name = "w"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %z = "tf.VarHandleOp"() {container = "c", shared_name = "w"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %r = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %q = "tf.ReadVariableOp"(%z) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  "tf.AssignVariableOp"(%w, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%v, %q) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%a, %r) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return %r : tensor<f32>
}
