// RUN: -mill-isolate-resource-calls

func.func @main(%h: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>> {
  %result = tf_executor.graph {
    %same, %done = tf_executor.island wraps "tf.StatefulPartitionedCall"(%h) {config = "", config_proto = "", executor_type = "", f = @main} : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
    tf_executor.fetch %same : tensor<!tf_type.resource<tensor<f32>>>
  }
  return %result : tensor<!tf_type.resource<tensor<f32>>>
}
