// RUN: -tfl-propagate-qsv

func.func @channels_follow(%a: tensor<2x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<3x2xf32> {
  %p = arith.constant dense<[1, 0]> : tensor<2xi32>
  %x = "tfl.dequantize"(%a) : (tensor<2x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<2x3xf32>
  %y = "tfl.transpose"(%x, %p) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @join(%a: tensor<2x!quant.uniform<i8:f32, 0.5:-3>>, %b: tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<4x!quant.uniform<i8:f32, 0.25:7>> {
  %x = "tfl.dequantize"(%a) : (tensor<2x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<2xf32>
  %y = "tfl.dequantize"(%b) : (tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<2xf32>
  %z = "tfl.concatenation"(%x, %y) {fused_activation_function = "NONE", axis = 0 : i32} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %q = "tfl.quantize"(%z) {qtype = tensor<4x!quant.uniform<i8:f32, 0.25:7>>} : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.25:7>>
  return %q : tensor<4x!quant.uniform<i8:f32, 0.25:7>>
}
