// RUN: -quant-quantize

func.func @pool(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %m_q = "quantization.qcast"(%x) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>
  %m = "quantization.dcast"(%m_q) : (tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>) -> tensor<1x3x3x2xf32>
  %p = "tf.MaxPool"(%m) {ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %y_q = "quantization.qcast"(%p) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>
  %y = "quantization.dcast"(%y_q) : (tensor<1x3x3x2x!quant.uniform<i8:f32, 0.1:-3>>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}
