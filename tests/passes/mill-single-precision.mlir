// RUN: -mill-single-precision
func.func @half(%x: tensor<2xf16>) -> tensor<2xf16> {
  %c = "tf.Const"() {value = dense<1.5> : tensor<f16>} : () -> tensor<f16>
  %0 = "tf.Mul"(%x, %c) : (tensor<2xf16>, tensor<f16>) -> tensor<2xf16>
  return %0 : tensor<2xf16>
}
