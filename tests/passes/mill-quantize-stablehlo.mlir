// RUN: -mill-quantize-stablehlo

// With a range for its input, the product is one of integers. The range grows to hold zero.
func.func @calibrated(%x: tensor<?x2xf32> {mill.range = [1.0, 2.55]}) -> tensor<?x2xf32> {
  %w = stablehlo.constant dense<[[1.27, 0.5], [0.63, -2.54]]> : tensor<2x2xf32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<?x2xf32>, tensor<2x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// Without, only large weights change.
func.func @weights(%x: tensor<1x512xf32>) -> tensor<1x2xf32> {
  %w = stablehlo.constant dense<1.27> : tensor<512x2xf32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<1x512xf32>, tensor<512x2xf32>) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}
