// RUN: -tf-stablehlo-replace-stablehlo-ops-in-main-function-with-xla-call-module-ops
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<f32>) {
  %c = stablehlo.constant dense<3.0> : tensor<2xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.add %x, %c : tensor<2xf32>
  %1 = "tf.Neg"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = stablehlo.multiply %1, %c : tensor<2xf32>
  %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return %2, %3 : tensor<2xf32>, tensor<f32>
}
