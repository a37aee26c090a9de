// RUN: -tf-tpu-partitioned-op-conversion

func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<4xf32> {
  %y = "tf.TPUPartitionedInput"(%a, %b) {partition_dim = 0} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
