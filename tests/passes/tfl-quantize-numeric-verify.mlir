// RUN: -tfl-quantize='numeric-verify=true error-tolerance=2'

func.func @sum(%a: tensor<2x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<2x!quant.uniform<i8:f32, 0.25:7>> {
  %x = "tfl.dequantize"(%a) : (tensor<2x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<2xf32>
  %y = "tfl.add"(%x, %x) {fused_activation_function = "NONE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %q = "tfl.quantize"(%y) {qtype = tensor<2x!quant.uniform<i8:f32, 0.25:7>>} : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.25:7>>
  return %q : tensor<2x!quant.uniform<i8:f32, 0.25:7>>
}
