// RUN: -tfl-default-quant='default-min=0 default-max=6'

func.func @sum(%x: tensor<2xf32>, %a: tensor<2x!quant.uniform<u8:f32, 0.5:128>>) -> tensor<2xf32> {
  %y = "tfl.dequantize"(%a) : (tensor<2x!quant.uniform<u8:f32, 0.5:128>>) -> tensor<2xf32>
  %z = "tfl.add"(%x, %y) {fused_activation_function = "NONE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %z : tensor<2xf32>
}
