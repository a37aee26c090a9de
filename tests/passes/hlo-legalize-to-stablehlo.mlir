// RUN: -hlo-legalize-to-stablehlo

func.func @main(%x: tensor<2x3xf32>, %size: tensor<i32>, %token: !mhlo.token) -> (tensor<?x2xi1, #mhlo.type_extensions<bounds = [3, ?]>>, !mhlo.token) {
  %0 = "mhlo.transpose"(%x) <{permutation = dense<[1, 0]> : tensor<2xi64>}> : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = mhlo.erf %0 : tensor<3x2xf32>
  %2 = mhlo.compare LT, %0, %1, FLOAT : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xi1>
  %3 = "mhlo.set_dimension_size"(%2, %size) <{dimension = 0 : i64}> : (tensor<3x2xi1>, tensor<i32>) -> tensor<?x2xi1, #mhlo.type_extensions<bounds = [3, ?]>>
  return %3, %token : tensor<?x2xi1, #mhlo.type_extensions<bounds = [3, ?]>>, !mhlo.token
}
