// RUN: -tfl-prepare-quantize-dynamic-range=enable-float16-quantization

func.func @clamped(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c = arith.constant dense<[0.1, 1.0e6]> : tensor<2xf32>
  %y = "tfl.add"(%x, %c) {fused_activation_function = "NONE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
