// RUN: -tf-tpu-sharding-identification

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.XlaSharding"(%a) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Unknown"(%b) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
