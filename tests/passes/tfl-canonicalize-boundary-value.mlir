// RUN: -tfl-canonicalize-boundary-value
func.func @main() -> (tensor<3xbf16>, tensor<2xf64>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %0 = stablehlo.constant dense<[0x7F80, 0x7FC0, 2.0]> : tensor<3xbf16>
  %1 = arith.constant dense<0xFFF0000000000000> : tensor<2xf64>
  %2 = "tf.Const"() {value = dense<0x7F800000> : tensor<f32>} : () -> tensor<f32>
  %3 = "tfl.pseudo_const"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  %4 = mhlo.constant dense<0xFF800000> : tensor<f32>
  return %0, %1, %2, %3, %4 : tensor<3xbf16>, tensor<2xf64>, tensor<f32>, tensor<f32>, tensor<f32>
}
