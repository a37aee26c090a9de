// RUN: -tf-tpu-device-propagation

func.func @main(%x: tensor<4xf32> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:0"}) -> tensor<4xf32> {
  %r = tf_executor.graph {
    %a:2 = tf_executor.island wraps "tf.Identity"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %b:2 = tf_executor.island wraps "tf.Exp"(%a#0) : (tensor<4xf32>) -> tensor<4xf32>
    tf_executor.fetch %a#0 : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
