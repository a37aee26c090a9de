// RUN: -chlo-legalize-to-hlo

func.func @main(%x: tensor<2x5xf32>, %y: tensor<?xf32>) -> (tensor<2x3xi32>, tensor<2x5xf32>) {
  %0 = chlo.cosh %x : tensor<2x5xf32> -> tensor<2x5xf32>
  %values, %indices = chlo.top_k(%0, k = 3) : tensor<2x5xf32> -> (tensor<2x3xf32>, tensor<2x3xi32>)
  %1 = chlo.broadcast_subtract %x, %y : (tensor<2x5xf32>, tensor<?xf32>) -> tensor<2x5xf32>
  return %indices, %1 : tensor<2x3xi32>, tensor<2x5xf32>
}
