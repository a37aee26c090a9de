// RUN: -stablehlo-process-nchw-tensor
func.func @main(%x: tensor<1x2x6x4xf32>) -> tensor<1x1x2x1xf32> {
  %w = stablehlo.constant dense<[[[[1.0, 2.0]], [[3.0, 4.0]]]]> : tensor<1x2x1x2xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<1x1x6x3xf32>
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2x6x4xf32>, tensor<1x2x1x2xf32>) -> tensor<1x1x6x3xf32>
  %1 = stablehlo.maximum %0, %zero : tensor<1x1x6x3xf32>
  %2 = "stablehlo.reduce_window"(%1, %lowest) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %m = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %m : tensor<f32>
  }) {window_dimensions = array<i64: 1, 1, 2, 3>, window_strides = array<i64: 1, 1, 2, 1>, base_dilations = array<i64: 1, 1, 1, 1>, window_dilations = array<i64: 1, 1, 2, 1>} : (tensor<1x1x6x3xf32>, tensor<f32>) -> tensor<1x1x2x1xf32>
  return %2 : tensor<1x1x2x1xf32>
}
