// RUN: -tf-tpu-identity-pruning

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tf.Identity"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %y = "tf_device.cluster"() ({
    %b = "tf.Identity"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    %c = "tf.Tanh"(%b) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %c : tensor<4xf32>
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
  return %y : tensor<4xf32>
}
