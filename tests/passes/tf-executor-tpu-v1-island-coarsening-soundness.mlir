// RUN: -tf-executor-tpu-v1-island-coarsening

func.func @f(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg0) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
    %control_0 = tf_executor.island wraps "tf.AssignVariableOp"(%arg1, %arg0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %outputs_1, %control_2 = tf_executor.island(%control_0) wraps "tf.ReadVariableOp"(%arg1) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    tf_executor.fetch %outputs_1 : tensor<f32>
  }
  return %0 : tensor<f32>
}
