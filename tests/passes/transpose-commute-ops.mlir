// RUN: -transpose-commute-ops
func.func @main(%x: tensor<2x3x4xf32>, %v: tensor<f32>) -> tensor<5x2x5xf32> {
  %0 = stablehlo.transpose %x, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %1 = stablehlo.pad %0, %v, low = [1, 0, 0], high = [0, 0, 0], interior = [0, 0, 1] : (tensor<4x2x3xf32>, tensor<f32>) -> tensor<5x2x5xf32>
  %2 = "stablehlo.reduce_window"(%1, %v) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %m = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %m : tensor<f32>
  }) {window_dimensions = array<i64: 2, 1, 1>, padding = dense<[[1, 0], [0, 0], [0, 0]]> : tensor<3x2xi64>} : (tensor<5x2x5xf32>, tensor<f32>) -> tensor<5x2x5xf32>
  return %2 : tensor<5x2x5xf32>
}
