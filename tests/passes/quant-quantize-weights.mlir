// RUN: -quant-quantize-weights

func.func @rows(%i: tensor<3xi32>) -> tensor<3x512xf32> {
  %w = "tf.Const"() {value = dense<0.75> : tensor<4x512xf32>} : () -> tensor<4x512xf32>
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %g = "tf.GatherV2"(%w, %i, %axis) : (tensor<4x512xf32>, tensor<3xi32>, tensor<i32>) -> tensor<3x512xf32>
  %y = "tf.Relu"(%g) : (tensor<3x512xf32>) -> tensor<3x512xf32>
  return %y : tensor<3x512xf32>
}

func.func @not_weights(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %b = "tf.Const"() {value = dense<[0.5, -0.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "tf.Mul"(%x, %b) : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
