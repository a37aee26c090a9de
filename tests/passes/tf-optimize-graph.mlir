// RUN: -tf-optimize-graph

func.func @main(%x: tensor<2x!quant.uniform<i32:f32, 0.001>>) -> tensor<2xf32> {
  %q = stablehlo.uniform_quantize %x : (tensor<2x!quant.uniform<i32:f32, 0.001>>) -> tensor<2x!quant.uniform<i8:f32, 0.1:-3>>
  %y = stablehlo.uniform_dequantize %q : (tensor<2x!quant.uniform<i8:f32, 0.1:-3>>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
