// RUN: -tf-tpu-resource-read-for-write

func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>) {
  %y = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step"} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}

func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
