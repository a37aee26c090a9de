// RUN: -tfl-post-quantize-remove-qdq

// Only the pair that a pass added goes.
func.func @pairs(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = "tfl.quantize"(%x) {qtype = tensor<2x!quant.uniform<i8:f32, 0.5:-3>>, volatile} : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.5:-3>>
  %y = "tfl.dequantize"(%a) : (tensor<2x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<2xf32>
  %b = "tfl.quantize"(%y) {qtype = tensor<2x!quant.uniform<i8:f32, 0.25:7>>} : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.25:7>>
  %z = "tfl.dequantize"(%b) : (tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<2xf32>
  return %z : tensor<2xf32>
}
