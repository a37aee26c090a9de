// RUN: -tf-extract-outside-compilation

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @straight(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf_device.cluster"() ({
      %a = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %b = "tf.Exp"(%a) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
      %c = "tf.Cos"(%b) : (tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %c : tensor<4xf32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
    return %y : tensor<4xf32>
  }

  func.func @in_a_branch(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<4xf32> {
    %y = "tf_device.cluster"() ({
      %a = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %b = "tf.IfRegion"(%p) ({
        %t = "tf.Exp"(%a) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
        "tf.Yield"(%t) : (tensor<4xf32>) -> ()
      }, {
        "tf.Yield"(%a) : (tensor<4xf32>) -> ()
      }) {is_stateless = true} : (tensor<i1>) -> tensor<4xf32>
      tf_device.return %b : tensor<4xf32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
    return %y : tensor<4xf32>
  }
}
