// RUN: -rewrite-cluster-to-ifrt-call

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf_device.cluster_func"(%x) {func = @program, num_cores_per_replica = 1, input_sharding_configuration = ["{maximal device=0}"], output_sharding_configuration = [""]} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @program(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
