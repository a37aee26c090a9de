// RUN: -quant-duplicate-shape-determining-constants

func.func @main(%x: tensor<3x2xf32>) -> (tensor<6xf32>, tensor<1xi32>) {
  %shape = "tf.Const"() {value = dense<6> : tensor<1xi32>} : () -> tensor<1xi32>
  %y = "tf.Reshape"(%x, %shape) : (tensor<3x2xf32>, tensor<1xi32>) -> tensor<6xf32>
  return %y, %shape : tensor<6xf32>, tensor<1xi32>
}
