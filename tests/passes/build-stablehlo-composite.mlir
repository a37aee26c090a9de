// RUN: -build-stablehlo-composite
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>, %z: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %two = stablehlo.constant dense<2.0> : tensor<2xf32>
  %b = stablehlo.custom_call @mark_tensor(%y) {backend_config = "{\22name\22: \22my.pair\22, \22pos\22: 1, \22id\22: \22a\22, \22is_input\22: true, \22attr\22: null}"} : (tensor<2xf32>) -> tensor<2xf32>
  %a = stablehlo.custom_call @mark_tensor(%x) {backend_config = "{\22name\22: \22my.pair\22, \22pos\22: 0, \22id\22: \22a\22, \22is_input\22: true, \22attr\22: null}"} : (tensor<2xf32>) -> tensor<2xf32>
  %0 = stablehlo.multiply %a, %two : tensor<2xf32>
  %1 = stablehlo.add %0, %b : tensor<2xf32>
  %2 = stablehlo.subtract %0, %z : tensor<2xf32>
  %3 = stablehlo.custom_call @mark_tensor(%1) {backend_config = "{\22name\22: \22my.pair\22, \22pos\22: 1, \22id\22: \22a\22, \22is_input\22: false, \22attr\22: {\22i\22: 3, \22f\22: 0.5, \22s\22: \22t\22, \22b\22: true, \22is\22: [1, 2], \22fs\22: [1.5], \22bs\22: [true, false]}}"} : (tensor<2xf32>) -> tensor<2xf32>
  %4 = stablehlo.custom_call @mark_tensor(%2) {backend_config = "{\22name\22: \22my.pair\22, \22pos\22: 0, \22id\22: \22a\22, \22is_input\22: false, \22attr\22: null}"} : (tensor<2xf32>) -> tensor<2xf32>
  return %3, %4 : tensor<2xf32>, tensor<2xf32>
}
