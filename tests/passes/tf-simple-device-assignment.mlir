// RUN: -tf-simple-device-assignment=default-device=gpu

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Abs"(%0) {device = ""} : (tensor<f32>) -> tensor<f32>
  %2 = "tf.Exp"(%1) {device = "cpu"} : (tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}
