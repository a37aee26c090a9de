// RUN: -quant-post-quantize

func.func @unused_pair(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %y_q = "quantization.qcast"(%x) {volatile} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>
  %y = "quantization.dcast"(%y_q) : (tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

func.func @given_pair(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %y_q = "quantization.qcast"(%x) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>
  %y = "quantization.dcast"(%y_q) : (tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}
