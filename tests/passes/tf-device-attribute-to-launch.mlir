// RUN: -tf-device-attribute-to-launch

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) {device = "gpu"} : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Abs"(%0) {device = ""} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
