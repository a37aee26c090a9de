// RUN: -tf-extract-head-tail-outside-compilation

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf_device.cluster"() ({
      %a = "tf.Exp"(%x) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
      %b = "tf.Tanh"(%a) : (tensor<4xf32>) -> tensor<4xf32>
      %c = "tf.Sin"(%b) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
      %d = "tf.Cos"(%c) : (tensor<4xf32>) -> tensor<4xf32>
      %e = "tf.Log"(%d) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %e : tensor<4xf32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
    return %y : tensor<4xf32>
  }
}
