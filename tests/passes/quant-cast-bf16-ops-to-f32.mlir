// RUN: -quant-cast-bf16-ops-to-f32

func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = "tf.Const"() {value = dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xbf16>} : () -> tensor<2x2xbf16>
  %n = "tf.Cast"(%x) {Truncate = false} : (tensor<3x2xf32>) -> tensor<3x2xbf16>
  %p = "tf.MatMul"(%n, %w) : (tensor<3x2xbf16>, tensor<2x2xbf16>) -> tensor<3x2xbf16>
  %r = "tf.Relu"(%p) : (tensor<3x2xbf16>) -> tensor<3x2xbf16>
  %y = "tf.Cast"(%r) {Truncate = false} : (tensor<3x2xbf16>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
