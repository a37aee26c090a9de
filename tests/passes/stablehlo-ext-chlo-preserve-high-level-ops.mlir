// RUN: -stablehlo-ext-chlo-preserve-high-level-ops

func.func @main(%x: tensor<8xf32>) -> tensor<2xf32> {
  %a = chlo.erf %x : tensor<8xf32> -> tensor<8xf32>
  %b = chlo.erfc %a : tensor<8xf32> -> tensor<8xf32>
  %values, %indices = chlo.top_k(%b, k = 2) : tensor<8xf32> -> (tensor<2xf32>, tensor<2xi32>)
  return %values : tensor<2xf32>
}
