// RUN: -tf-tpu-host-computation-expansion

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf_device.cluster"() ({
    %a = "tf.Identity"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %b = "tf.Exp"(%a) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
    %c = "tf.Tanh"(%b) : (tensor<4xf32>) -> tensor<4xf32>
    %d = "tf.Identity"(%c) : (tensor<4xf32>) -> tensor<4xf32>
    %e = "tf.Exp"(%d) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %e : tensor<4xf32>
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
  return %y : tensor<4xf32>
}
