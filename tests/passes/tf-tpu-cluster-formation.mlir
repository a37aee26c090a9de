// RUN: -tf-tpu-cluster-formation

func.func @replicated(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
  "tf.TPUReplicateMetadata"() <{num_replicas = 2 : i64}> {_replication_info = "c", _xla_compile_device_type = "TPU"} : () -> ()
  %0 = "tf.TPUReplicatedInput"(%arg2) <{is_mirrored_variable = true, is_packed = true}> : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
  %1 = "tf.TPUReplicatedInput"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %2 = "tf.ReadVariableOp"(%0) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %3 = "tf.Sqrt"(%arg0) : (tensor<f32>) -> tensor<f32>
  %4 = "tf.AddN"(%2, %1, %3) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  %5:2 = "tf.TPUReplicatedOutput"(%4) : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return %5#0, %5#1 : tensor<f32>, tensor<f32>
}
func.func @host_write_follows(%arg0: tensor<f32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  "tf.TPUReplicateMetadata"() <{num_replicas = 1 : i64}> {_replication_info = "c", _xla_compile_device_type = "TPU"} : () -> ()
  %0 = "tf.ReadVariableOp"(%arg1) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  "tf.AssignVariableOp"(%arg1, %arg0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %1 = "tf.Neg"(%0) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
