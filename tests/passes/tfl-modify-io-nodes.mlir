// RUN: -tfl-modify-io-nodes=test-io-types=uint8,int8

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> attributes {tf.entry_function = {inputs = "x", outputs = "y"}} {
  %a = "tfl.quantize"(%x) {qtype = tensor<2x!quant.uniform<i8:f32, 0.5:-3>>} : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.5:-3>>
  %b = "tfl.add"(%a, %a) {fused_activation_function = "NONE"} : (tensor<2x!quant.uniform<i8:f32, 0.5:-3>>, tensor<2x!quant.uniform<i8:f32, 0.5:-3>>) -> tensor<2x!quant.uniform<i8:f32, 0.25:7>>
  %y = "tfl.dequantize"(%b) : (tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
