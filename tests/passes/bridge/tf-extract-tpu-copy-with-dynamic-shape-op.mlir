// RUN: -tf-extract-tpu-copy-with-dynamic-shape-op

func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> tensor<4xf32> {
  %r = "tf_device.launch"() ({
    %a = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %y = "tf.TPUCopyWithDynamicShape"(%a, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> (tensor<4xf32>)
  return %r : tensor<4xf32>
}
