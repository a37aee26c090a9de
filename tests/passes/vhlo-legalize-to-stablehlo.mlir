// RUN: -vhlo-legalize-to-stablehlo

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "vhlo.abs_v1"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
