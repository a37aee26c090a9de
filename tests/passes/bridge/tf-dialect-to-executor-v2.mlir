// RUN: -tf-dialect-to-executor-v2

func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %all:2 = tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
    %y = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }
  return %all#1 : tensor<4xf32>
}
