// RUN: -mill-mlrt-pipeline

func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = tf_executor.graph {
    %outputs, %control = tf_executor.island wraps "tf.PartitionedCall"(%arg0) <{f = @g}> : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %outputs : tensor<f32>
  }
  return %0 : tensor<f32>
}
func.func private @g(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
