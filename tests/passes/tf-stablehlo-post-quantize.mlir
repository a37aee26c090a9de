// RUN: -tf-stablehlo-post-quantize

func.func @unused_pair(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %y_q = "quantization.qcast"(%x) {volatile} : (tensor<3x2xf32>) -> tensor<3x2x!quant.uniform<i8:f32, 0.1:-3>>
  %y = "quantization.dcast"(%y_q) : (tensor<3x2x!quant.uniform<i8:f32, 0.1:-3>>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @given_pair() -> tensor<2x2xf32> {
  %w = stablehlo.constant dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>
  %y_q = "quantization.qcast"(%w) : (tensor<2x2xf32>) -> tensor<2x2x!quant.uniform<i8:f32, 0.1:-3>>
  %y = "quantization.dcast"(%y_q) : (tensor<2x2x!quant.uniform<i8:f32, 0.1:-3>>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
