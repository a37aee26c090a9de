// RUN: -tf-stablehlo-convert-func-to-bfloat16

func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xi32> {
  %w = stablehlo.constant dense<[[0.1, 0.2], [0.3, 0.4]]> : tensor<2x2xf32>
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %y = stablehlo.bitcast_convert %p : (tensor<3x2xf32>) -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}
