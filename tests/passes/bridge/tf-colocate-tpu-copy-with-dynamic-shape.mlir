// RUN: -tf-colocate-tpu-copy-with-dynamic-shape

func.func @main(%a: tensor<4xf32>, %n: tensor<i32>, %k: tensor<3x!tf_type.string>) {
  %y = "tf.TPUCopyWithDynamicShape"(%a, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
  "tf.TPUExecute"(%y, %k) {device = "/job:localhost/replica:0/task:0/device:TPU:1"} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
  return
}
