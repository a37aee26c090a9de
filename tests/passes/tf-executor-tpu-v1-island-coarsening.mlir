// RUN: -tf-executor-tpu-v1-island-coarsening

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %outputs, %control = tf_executor.island wraps "tf.TPUReplicatedInput"(%arg0) : (tensor<f32>) -> tensor<f32>
    %outputs_0, %control_1 = tf_executor.island wraps "tf.Neg"(%outputs) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
    %outputs_2, %control_3 = tf_executor.island wraps "tf.Sqrt"(%arg0) : (tensor<f32>) -> tensor<f32>
    %outputs_4, %control_5 = tf_executor.island wraps "tf.Sub"(%outputs_0, %outputs_2) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %outputs_6, %control_7 = tf_executor.island wraps "tf.TPUReplicatedOutput"(%outputs_4) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %outputs_6 : tensor<f32>
  }
  return %0 : tensor<f32>
}
