// RUN: -stablehlo-custom-call-legalize-composite
func.func private @body(tensor<2xf32>) -> tensor<2xf32>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.custom_call @stablehlo.composite(%x) {called_computations = [@body], composite.backend_config = {attributes = {axis = 1 : i64}, name = "my.op"}} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
