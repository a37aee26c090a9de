// RUN: -tf-hoist-broadcast-read

func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:CPU:0"}, %w: tensor<!tf_type.resource<tensor<4xf32>>>) {
  tf_device.replicate() {n = 2 : i32} {
    %a = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %b = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %c = "tf.AddV2"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tf_device.return
  }
  return
}
