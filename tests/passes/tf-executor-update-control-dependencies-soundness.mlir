// RUN: -tf-functional-to-executor-conversion -tf-executor-split-into-island-per-op -tf-executor-update-control-dependencies

// The read must wait for the call.
func.func @main(%r: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> tensor<f32> {
  %v = "tf.VarHandleOp"() {container = "c", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  func.call @write(%r, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %0 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @write(%r: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) {
  %v = "tf.VarHandleOp"() {container = "c", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
