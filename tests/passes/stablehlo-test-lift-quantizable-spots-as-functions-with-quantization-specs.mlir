// RUN: -stablehlo-test-lift-quantizable-spots-as-functions-with-quantization-specs=quantization-specs=disable-all-dot-general

func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = stablehlo.constant dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[0.5, -0.25]> : tensor<2xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<3x2xf32>
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %spread = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<2xf32>) -> tensor<3x2xf32>
  %s = stablehlo.add %p, %spread : tensor<3x2xf32>
  %y = stablehlo.maximum %s, %zero : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
