// RUN: -tf-executor-tpu-v1-island-outlining -tf-executor-tpu-v1-island-inlining

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %outputs, %control = tf_executor.island {
      %1 = "tf.Neg"(%arg0) {_xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
      %2 = "tf.PartitionedCall"(%1) <{f = @g}> {_xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
      tf_executor.yield %2 : tensor<f32>
    }
    tf_executor.fetch %outputs : tensor<f32>
  }
  return %0 : tensor<f32>
}
func.func private @g(%arg0: tensor<f32>) -> tensor<f32> {
  return %arg0 : tensor<f32>
}
