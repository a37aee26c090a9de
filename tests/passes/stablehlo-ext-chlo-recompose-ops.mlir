// RUN: -stablehlo-ext-chlo-recompose-ops

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %a = stablehlo.custom_call @mhlo.sinh(%x) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (tensor<8xf32>) -> tensor<8xf32>
  %b = stablehlo.composite "chlo.erf" %a {decomposition = @erf, version = 1 : i32} : (tensor<8xf32>) -> tensor<8xf32>
  return %b : tensor<8xf32>
}
func.func private @erf(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = chlo.erf %x : tensor<8xf32> -> tensor<8xf32>
  return %y : tensor<8xf32>
}
