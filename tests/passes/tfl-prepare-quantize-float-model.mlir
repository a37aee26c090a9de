// RUN: -tfl-prepare-quantize
// Without a sign of quantization, neither the constant nor the result of tanh gets a range.
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  %offsets = arith.constant dense<[0.25, 4.0]> : tensor<2xf32>
  %0 = tfl.add %x, %offsets {fused_activation_function = "NONE"} : tensor<2xf32>
  %1 = "tfl.tanh"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
