// RUN: -constant-op-device-assignment

func.func @f() -> (tensor<f32>, tensor<f32>) {
  %cst = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> : () -> tensor<f32>
  %0 = "tf.Neg"(%cst) {device = "cpu"} : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Abs"(%cst) {device = "gpu"} : (tensor<f32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}
