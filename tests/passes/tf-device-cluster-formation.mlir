// RUN: -tf-device-cluster-formation

func.func @f(%arg0: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = "tf.Neg"(%arg0) {device = "gpu"} : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Abs"(%0) : (tensor<f32>) -> tensor<f32>
  %2 = "tf.Exp"(%0) {device = "gpu"} : (tensor<f32>) -> tensor<f32>
  %3 = "tf.AddV2"(%1, %2) {device = "gpu"} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %4 = "tf.Log"(%arg0) {device = "tpu"} : (tensor<f32>) -> tensor<f32>
  return %3, %4 : tensor<f32>, tensor<f32>
}
