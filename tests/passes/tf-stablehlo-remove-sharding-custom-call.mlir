// RUN: -tf-stablehlo-remove-sharding-custom-call

func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %s = stablehlo.custom_call @Sharding(%x) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %y = stablehlo.custom_call @other(%s) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
