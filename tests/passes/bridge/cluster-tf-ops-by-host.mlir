// RUN: -cluster-tf-ops-by-host

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tf.Exp"(%x) {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.Sin"(%a) {device = "/job:far/replica:0/task:3/device:CPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Cos"(%b) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
