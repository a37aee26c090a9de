// RUN: -tfl-quantize=qdq-conversion-mode=Strict
func.func private @round(tensor<1x2xf32>) -> tensor<1x2xf32>
func.func @measured_at_run_time(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %none = "tfl.no_value"() {value} : () -> none
  %0 = stablehlo.composite "quant.fake_quant" %x {composite_attributes = {dtype = "i8", narrow_range = false, quantization_dimension = 0 : i32, scale = dense<> : tensor<0xf64>, zero_point = dense<> : tensor<0xi64>}, decomposition = @round} : (tensor<1x2xf32>) -> tensor<1x2xf32>
  %1 = "tfl.quantize"(%w) {qtype = tensor<2x2x!quant.uniform<i8:f32, 0.25>>} : (tensor<2x2xf32>) -> tensor<2x2x!quant.uniform<i8:f32, 0.25>>
  %2 = "tfl.dequantize"(%1) : (tensor<2x2x!quant.uniform<i8:f32, 0.25>>) -> tensor<2x2xf32>
  %3 = "tfl.fully_connected"(%0, %2, %none) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<1x2xf32>, tensor<2x2xf32>, none) -> tensor<1x2xf32>
  return %3 : tensor<1x2xf32>
}

func.func @another_scale(%x: tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i8:f32, 0.25>> {
  %0 = "tfl.dequantize"(%x) : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2xf32>
  %1 = "tfl.quantize"(%0) {qtype = tensor<2x!quant.uniform<i8:f32, 0.25>>} : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.25>>
  return %1 : tensor<2x!quant.uniform<i8:f32, 0.25>>
}
