// RUN: -stablehlo-legalize-to-hlo

func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<i32>, %arg2: !stablehlo.token) -> (tensor<?x2xi1, #stablehlo.bounds<3, ?>>, !stablehlo.token) {
  %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = stablehlo.custom_call @mhlo.erf(%0) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = stablehlo.compare  LT, %0, %1,  FLOAT : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xi1>
  %3 = stablehlo.set_dimension_size %2, %arg1, dim = 0 : (tensor<3x2xi1>, tensor<i32>) -> tensor<?x2xi1, #stablehlo.bounds<3, ?>>
  return %3, %arg2 : tensor<?x2xi1, #stablehlo.bounds<3, ?>>, !stablehlo.token
}
