// RUN: -tfl-bias-quantizer

func.func @layer(%a: tensor<1x3x!quant.uniform<i8:f32, 0.5:-3>>, %k: tensor<2x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<1x2xf32> {
  %b = arith.constant dense<1.0> : tensor<2xf32>
  %x = "tfl.dequantize"(%a) : (tensor<1x3x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<1x3xf32>
  %w = "tfl.dequantize"(%k) : (tensor<2x3x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25}>>) -> tensor<2x3xf32>
  %y = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<1x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
