// RUN: -tf-tensor-device-copy

func.func @f(%arg0: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = "tf.Neg"(%arg0) {device = "gpu"} : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Identity"(%0) {device = "gpu"} : (tensor<f32>) -> tensor<f32>
  %2 = "tf.Identity"(%0) {device = "cpu"} : (tensor<f32>) -> tensor<f32>
  return %1, %2 : tensor<f32>, tensor<f32>
}
