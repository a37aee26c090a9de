// RUN: -tf-resource-op-lifting

// Both results are %x.
func.func @main(%r: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %a = "tf.VarHandleOp"() {container = "c", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %b = "tf.VarHandleOp"() {container = "c", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %0:2 = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %1 = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %2 = "tf.StatefulPartitionedCall"(%r, %r, %x) {f = @write_then_read, config = "", config_proto = "", executor_type = ""} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
    tf_device.return %1, %2 : tensor<f32>, tensor<f32>
  }) : () -> (tensor<f32>, tensor<f32>)
  return %0#0, %0#1 : tensor<f32>, tensor<f32>
}
func.func private @write_then_read(%a: tensor<!tf_type.resource<tensor<f32>>>, %b: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> tensor<f32> {
  "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %0 = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %0 : tensor<f32>
}
