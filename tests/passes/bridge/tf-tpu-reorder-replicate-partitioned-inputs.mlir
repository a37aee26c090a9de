// RUN: -tf-tpu-reorder-replicate-partitioned-inputs

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %p = "tf.TPUPartitionedInputV2"(%a, %b) {partition_dims = []} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %q = "tf.TPUPartitionedInputV2"(%c, %d) {partition_dims = []} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.TPUReplicatedInput"(%p, %q) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
