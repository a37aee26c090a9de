// RUN: -tfl-quantize-variables

func.func @state(%a: tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<2x!quant.uniform<i8:f32, 0.5:-3>> {
  %h = "tfl.var_handle"() {shared_name = "v"} : () -> tensor<!tf_type.resource>
  %r = "tfl.read_variable"(%h) : (tensor<!tf_type.resource>) -> tensor<2xf32>
  %q = "tfl.quantize"(%r) {qtype = tensor<2x!quant.uniform<i8:f32, 0.5:-3>>} : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.5:-3>>
  %x = "tfl.dequantize"(%a) : (tensor<2x!quant.uniform<i8:f32, 0.25:7>>) -> tensor<2xf32>
  "tfl.assign_variable"(%h, %x) : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
  return %q : tensor<2x!quant.uniform<i8:f32, 0.5:-3>>
}

func.func @real(%x: tensor<2xf32>) -> tensor<2xf32> {
  %h = "tfl.var_handle"() {shared_name = "w"} : () -> tensor<!tf_type.resource>
  "tfl.assign_variable"(%h, %x) : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
  return %x : tensor<2xf32>
}
