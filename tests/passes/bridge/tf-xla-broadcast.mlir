// RUN: -tf-xla-broadcast

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%x: tensor<4xf32>) {
    tf_device.replicate() {n = 2 : i32} {
      "tf_device.cluster"() ({
        %y = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        tf_device.return
      }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> ()
      tf_device.return
    }
    return
  }
}
