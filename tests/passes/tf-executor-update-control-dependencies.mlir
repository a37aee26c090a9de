// RUN: -tf-functional-to-executor-conversion -tf-executor-split-into-island-per-op -tf-executor-update-control-dependencies

func.func @main(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> tensor<f32> {
  %v = "tf.VarHandleOp"() {container = "c", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %u = "tf.VarHandleOp"() {container = "c", shared_name = "u"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %0 = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%b, %x) {_parallel_execution_ids = "p0:0"} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%b, %x) {_parallel_execution_ids = "p0:1"} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.Opaque"() : () -> ()
  %1 = "tf.ReadVariableOp"(%u) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %1 : tensor<f32>
}
