// RUN: -mill-quantize-integers=bits=16

// Only the narrow exponential fits a table.
func.func @main(%x: tensor<4xf32> {mill.range = [-4.0, 0.0]}, %y: tensor<4xf32> {mill.range = [-4000.0, 0.0]}) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = "tfl.exp"(%x) {mill.range = [[0.0, 1.0]]} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tfl.exp"(%y) {mill.range = [[0.0, 1.0]]} : (tensor<4xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}
