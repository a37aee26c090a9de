// RUN: -tf-tpu-resource-partition

func.func @main(%a: tensor<!tf_type.resource<tensor<4xf32>>>, %b: tensor<!tf_type.resource<tensor<4xf32>>>) {
  %v = "tf.TPUPartitionedInputV2"(%a, %b) {partition_dims = []} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<!tf_type.resource<tensor<4xf32>>>
  %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %y = "tf_device.cluster_func"(%x) {func = @step, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}

func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
