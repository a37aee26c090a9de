// RUN: -tf-device-mark-input-output-aliases

func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>) {
  %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %y = "tf_device.cluster_func"(%x) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}

func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
