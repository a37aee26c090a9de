// RUN: -prepare-hlo

func.func @one_axis(%arg0: tensor<1x2x8xf32>, %arg1: tensor<4x2x3xf32>) -> tensor<1x4x4xf32> {
  %0 = mhlo.convolution(%arg0, %arg1) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {stride = [2], pad = [[1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2x8xf32>, tensor<4x2x3xf32>) -> tensor<1x4x4xf32>
  return %0 : tensor<1x4x4xf32>
}

func.func @transposed_by_channel(%arg0: tensor<1x3x3x2xf32>, %arg1: tensor<1x2x2x2xf32>) -> tensor<1x6x6x2xf32> {
  %0 = mhlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[i, 0, 1, o]->[b, 0, 1, f], window = {pad = [[1, 1], [1, 1]], lhs_dilate = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x3x3x2xf32>, tensor<1x2x2x2xf32>) -> tensor<1x6x6x2xf32>
  return %0 : tensor<1x6x6x2xf32>
}

func.func @negative_padding(%arg0: tensor<4x6xf32>, %arg1: tensor<f32>) -> tensor<3x8xf32> {
  %0 = "mhlo.pad"(%arg0, %arg1) <{edge_padding_high = dense<[0, 2]> : tensor<2xi64>, edge_padding_low = dense<[-1, 0]> : tensor<2xi64>, interior_padding = dense<0> : tensor<2xi64>}> : (tensor<4x6xf32>, tensor<f32>) -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}

func.func @channels_first(%arg0: tensor<1x2x4x4xf32>) -> tensor<1x2x3x2xf32> {
  %0 = mhlo.constant dense<0xFF800000> : tensor<f32>
  %1 = "mhlo.reduce_window"(%arg0, %0) <{window_dimensions = dense<[1, 1, 2, 3]> : tensor<4xi64>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %2 = mhlo.maximum %arg1, %arg2 : tensor<f32>
    mhlo.return %2 : tensor<f32>
  }) : (tensor<1x2x4x4xf32>, tensor<f32>) -> tensor<1x2x3x2xf32>
  return %1 : tensor<1x2x3x2xf32>
}
