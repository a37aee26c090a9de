// RUN: -tfl-parse-stablehlo-ops
func.func @main(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<2xf32>) {
  %0 = "tfl.custom"(%x) {custom_code = "stablehlo.transpose", custom_option = #tfl<const_bytes : "0x7065726D75746174696F6E00020100040401120101010928022401">} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = "tfl.custom"() {custom_code = "stablehlo.constant", custom_option = #tfl<const_bytes : "0x76616C7565000000020000000000C03F000000C00E0E01170101010F2A022401">} : () -> tensor<2xf32>
  return %0, %1 : tensor<3x2xf32>, tensor<2xf32>
}
