// RUN: -tf-annotate-parameter-replication

func.func @main(%x: tensor<4xf32>) {
  tf_device.replicate() {n = 2 : i32} {
    %y = "tf_device.cluster_func"(%x) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return
  }
  return
}

func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
