// RUN: -tf-replicate-to-island=legacy-graph-export=false

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  tf_executor.graph {
    %done = tf_executor.island {
      tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1"]}} {
        %o = "tf._TPUDeviceOrdinalPlaceholder"() {logical_core = 0} : () -> tensor<i64>
        %y = "tf_device.launch"() ({
          %t = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
          tf_device.return %t : tensor<4xf32>
        }) {device = "TPU_REPLICATED_CORE_0"} : () -> (tensor<4xf32>)
        tf_device.return
      }
      tf_executor.yield
    }
    tf_executor.fetch %done : !tf_executor.control
  }
  return
}
