// RUN: -tfl-legalize-hlo

func.func @bias(%arg0: tensor<2x3xf32>, %arg1: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = "mhlo.broadcast_in_dim"(%arg1) <{broadcast_dimensions = dense<1> : tensor<1xi64>}> : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = mhlo.subtract %arg0, %0 : tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

func.func @broadcast_that_transposes(%arg0: tensor<2x3xf32>) -> tensor<3x4x2xf32> {
  %0 = "mhlo.broadcast_in_dim"(%arg0) <{broadcast_dimensions = dense<[2, 0]> : tensor<2xi64>}> : (tensor<2x3xf32>) -> tensor<3x4x2xf32>
  return %0 : tensor<3x4x2xf32>
}

func.func @remainder_keeps_the_sign(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = mhlo.constant dense<[-7, 7, -6, 9]> : tensor<4xi32>
  %1 = mhlo.constant dense<[3, -3, 3, 4]> : tensor<4xi32>
  %2 = mhlo.add %0, %arg0 : tensor<4xi32>
  %3 = mhlo.remainder %2, %1 : tensor<4xi32>
  return %3 : tensor<4xi32>
}

func.func @logical_shift_of_negatives(%arg0: tensor<4xi32>) -> tensor<4xi32> {
  %0 = mhlo.constant dense<[-80, -80, -2000, 80]> : tensor<4xi32>
  %1 = mhlo.constant dense<[0, 1, 31, 2]> : tensor<4xi32>
  %2 = mhlo.add %0, %arg0 : tensor<4xi32>
  %3 = mhlo.shift_right_logical %2, %1 : tensor<4xi32>
  return %3 : tensor<4xi32>
}

func.func @crossed_contraction(%arg0: tensor<3x4x5xf32>, %arg1: tensor<5x4x2xf32>) -> tensor<3x2xf32> {
  %0 = "mhlo.dot_general"(%arg0, %arg1) <{dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [2, 1], rhs_contracting_dimensions = [0, 1]>}> : (tensor<3x4x5xf32>, tensor<5x4x2xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

func.func @transposed_same(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<3x3x3x2xf32>) -> tensor<1x8x8x3xf32> {
  %0 = mhlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[o, 0, 1, i]->[b, 0, 1, f], window = {pad = [[2, 1], [2, 1]], lhs_dilate = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x2xf32>, tensor<3x3x3x2xf32>) -> tensor<1x8x8x3xf32>
  return %0 : tensor<1x8x8x3xf32>
}

func.func @transposed_and_shifted(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<3x3x3x2xf32>) -> tensor<1x8x8x3xf32> {
  %0 = mhlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[o, 0, 1, i]->[b, 0, 1, f], window = {pad = [[1, 2], [1, 2]], lhs_dilate = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x2xf32>, tensor<3x3x3x2xf32>) -> tensor<1x8x8x3xf32>
  return %0 : tensor<1x8x8x3xf32>
}

func.func @resize(%arg0: tensor<1x3x2x1xf32>) -> tensor<1x5x2x1xf32> {
  %0 = mhlo.constant dense<[[[[5.000000e-01]], [[1.000000e+00]], [[5.000000e-01]]]]> : tensor<1x3x1x1xf32>
  %1 = mhlo.convolution(%arg0, %0) dim_numbers = [b, 0, 1, f]x[o, 0, 1, i]->[b, 0, 1, f], window = {pad = [[1, 1], [0, 0]], lhs_dilate = [2, 1]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x2x1xf32>, tensor<1x3x1x1xf32>) -> tensor<1x5x2x1xf32>
  return %1 : tensor<1x5x2x1xf32>
}

func.func @other_weights_do_not_resize(%arg0: tensor<1x3x2x1xf32>) -> tensor<1x5x2x1xf32> {
  %0 = mhlo.constant dense<[[[[2.500000e-01]], [[1.000000e+00]], [[5.000000e-01]]]]> : tensor<1x3x1x1xf32>
  %1 = mhlo.convolution(%arg0, %0) dim_numbers = [b, 0, 1, f]x[o, 0, 1, i]->[b, 0, 1, f], window = {pad = [[1, 1], [0, 0]], lhs_dilate = [2, 1]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x2x1xf32>, tensor<1x3x1x1xf32>) -> tensor<1x5x2x1xf32>
  return %1 : tensor<1x5x2x1xf32>
}

func.func @gather_windows(%arg0: tensor<4x5x6xf32>) -> tensor<3x2x5x2xf32> {
  %0 = mhlo.constant dense<[[1, 4], [0, 2]]> : tensor<2x2xi32>
  %1 = "mhlo.gather"(%arg0, %0) <{dimension_numbers = #mhlo.gather<offset_dims = [0, 2, 3], start_index_map = [0, 2], index_vector_dim = 1>, slice_sizes = dense<[3, 5, 2]> : tensor<3xi64>}> : (tensor<4x5x6xf32>, tensor<2x2xi32>) -> tensor<3x2x5x2xf32>
  return %1 : tensor<3x2x5x2xf32>
}

func.func @sum_from_two(%arg0: tensor<4x6xf32>) -> tensor<4xf32> {
  %0 = mhlo.constant dense<2.000000e+00> : tensor<f32>
  %1 = mhlo.reduce(%arg0 init: %0) applies mhlo.add across dimensions = [1] : (tensor<4x6xf32>, tensor<f32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @maximum_with_wide_padding(%arg0: tensor<1x4x4x2xf32>) -> tensor<1x5x5x2xf32> {
  %0 = mhlo.constant dense<0xFF800000> : tensor<f32>
  %1 = "mhlo.reduce_window"(%arg0, %0) <{padding = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi64>, window_dimensions = dense<[1, 2, 2, 1]> : tensor<4xi64>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %2 = mhlo.maximum %arg1, %arg2 : tensor<f32>
    mhlo.return %2 : tensor<f32>
  }) : (tensor<1x4x4x2xf32>, tensor<f32>) -> tensor<1x5x5x2xf32>
  return %1 : tensor<1x5x5x2xf32>
}

func.func @average(%arg0: tensor<1x4x4x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = mhlo.constant dense<0.000000e+00> : tensor<f32>
  %1 = "mhlo.reduce_window"(%arg0, %0) <{window_dimensions = dense<[1, 2, 2, 1]> : tensor<4xi64>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %4 = mhlo.add %arg1, %arg2 : tensor<f32>
    mhlo.return %4 : tensor<f32>
  }) : (tensor<1x4x4x2xf32>, tensor<f32>) -> tensor<1x3x3x2xf32>
  %2 = mhlo.constant dense<4.000000e+00> : tensor<1x3x3x2xf32>
  %3 = mhlo.divide %1, %2 : tensor<1x3x3x2xf32>
  return %3 : tensor<1x3x3x2xf32>
}

func.func @cube_root_of_negatives(%arg0: tensor<8xf32>) -> tensor<8xf32> {
  %0 = mhlo.constant dense<1.500000e+00> : tensor<8xf32>
  %1 = mhlo.subtract %arg0, %0 : tensor<8xf32>
  %2 = mhlo.cbrt %1 : tensor<8xf32>
  return %2 : tensor<8xf32>
}

func.func @depthwise(%arg0: tensor<1x5x5x2xf32>, %arg1: tensor<1x2x2x4xf32>) -> tensor<1x2x2x4xf32> {
  %0 = mhlo.convolution(%arg0, %arg1) dim_numbers = [b, 0, 1, f]x[i, 0, 1, o]->[b, 0, 1, f], window = {stride = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x5x5x2xf32>, tensor<1x2x2x4xf32>) -> tensor<1x2x2x4xf32>
  return %0 : tensor<1x2x2x4xf32>
}
