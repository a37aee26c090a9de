// RUN: -tf-device-assignment-by-func-attr

func.func @placed(%arg0: tensor<f32>) -> tensor<f32> attributes {tf.device = "gpu"} {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Exp"(%0) {device = "cpu"} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
func.func @unplaced(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
