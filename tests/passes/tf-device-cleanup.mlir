// RUN: -tf-device-cleanup

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Exp"(%x) {device = "/device:GPU:1"} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
