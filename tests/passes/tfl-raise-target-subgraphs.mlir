// RUN: -tfl-target-annotation=device-specs=GPU -tfl-raise-target-subgraphs

func.func @main(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.exp"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tfl.floor"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "tfl.tanh"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %3 = "tfl.maximum"(%1, %2) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}
