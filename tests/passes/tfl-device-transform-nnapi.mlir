// RUN: -tfl-device-transform-nnapi

func.func @main(%arg0: tensor<1x3x5x2xf32>) -> tensor<1x2xf32> {
  %cst = arith.constant dense<[2, -3]> : tensor<2xi32>
  %0 = "tfl.mean"(%arg0, %cst) <{keep_dims = false}> : (tensor<1x3x5x2xf32>, tensor<2xi32>) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}
