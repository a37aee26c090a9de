// RUN: -tfl-decompose-hybrid-quantization

func.func @hybrid(%x: tensor<1x3xf32>, %k: tensor<2x3x!quant.uniform<i8<-127:127>:f32, 0.125>>, %n: none) -> tensor<1x2x!quant.uniform<i8:f32, 0.5:-3>> {
  %y = "tfl.fully_connected"(%x, %k, %n) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<1x3xf32>, tensor<2x3x!quant.uniform<i8<-127:127>:f32, 0.125>>, none) -> tensor<1x2x!quant.uniform<i8:f32, 0.5:-3>>
  return %y : tensor<1x2x!quant.uniform<i8:f32, 0.5:-3>>
}
