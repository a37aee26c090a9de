// RUN: -uniform-quantized-stablehlo-to-tfl

func.func @dense_with_bias(%arg0: tensor<1x2x!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<1x2x!quant.uniform<i8:f32, 2.500000e-01:3>> {
  %cst = stablehlo.constant() <{value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>}> : () -> tensor<2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00}>>
  %cst_0 = stablehlo.constant() <{value = dense<[[10, 20]]> : tensor<1x2xi32>}> : () -> tensor<1x2x!quant.uniform<i32:f32:1, {1.250000e-01,5.000000e-01}>>
  %0 = stablehlo.dot_general %arg0, %cst, contracting_dims = [1] x [0] : (tensor<1x2x!quant.uniform<i8:f32, 2.500000e-01:3>>, tensor<2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00}>>) -> tensor<1x2x!quant.uniform<i32:f32:1, {1.250000e-01,5.000000e-01}>>
  %1 = stablehlo.add %0, %cst_0 : tensor<1x2x!quant.uniform<i32:f32:1, {1.250000e-01,5.000000e-01}>>
  %2 = stablehlo.uniform_quantize %1 : (tensor<1x2x!quant.uniform<i32:f32:1, {1.250000e-01,5.000000e-01}>>) -> tensor<1x2x!quant.uniform<i8:f32, 2.500000e-01:3>>
  return %2 : tensor<1x2x!quant.uniform<i8:f32, 2.500000e-01:3>>
}

func.func @padding_is_not_same(%arg0: tensor<1x4x4x1x!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<1x2x2x1x!quant.uniform<i8:f32, 2.500000e-01:3>> {
  %cst = stablehlo.constant() <{value = dense<1> : tensor<3x3x1x1xi8>}> : () -> tensor<3x3x1x1x!quant.uniform<i8:f32:3, {5.000000e-01}>>
  %0 = stablehlo.convolution(%arg0, %cst) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = [[1, 1], [1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x1x!quant.uniform<i8:f32, 2.500000e-01:3>>, tensor<3x3x1x1x!quant.uniform<i8:f32:3, {5.000000e-01}>>) -> tensor<1x2x2x1x!quant.uniform<i8:f32, 2.500000e-01:3>>
  return %0 : tensor<1x2x2x1x!quant.uniform<i8:f32, 2.500000e-01:3>>
}

func.func @transposed(%arg0: tensor<1x2x2x1x!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<1x4x4x1x!quant.uniform<i8:f32, 2.500000e-01:3>> {
  %cst = stablehlo.constant() <{value = dense<[[[[1]], [[2]]], [[[3]], [[4]]]]> : tensor<2x2x1x1xi8>}> : () -> tensor<2x2x1x1x!quant.uniform<i8:f32:3, {5.000000e-01}>>
  %0 = stablehlo.convolution(%arg0, %cst) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {pad = [[1, 1], [1, 1]], lhs_dilate = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x2x2x1x!quant.uniform<i8:f32, 2.500000e-01:3>>, tensor<2x2x1x1x!quant.uniform<i8:f32:3, {5.000000e-01}>>) -> tensor<1x4x4x1x!quant.uniform<i8:f32, 2.500000e-01:3>>
  return %0 : tensor<1x4x4x1x!quant.uniform<i8:f32, 2.500000e-01:3>>
}

func.func @strided(%arg0: tensor<8x!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<3x!quant.uniform<i8:f32, 2.500000e-01:3>> {
  %0 = stablehlo.slice %arg0 [3:8:2] : (tensor<8x!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<3x!quant.uniform<i8:f32, 2.500000e-01:3>>
  return %0 : tensor<3x!quant.uniform<i8:f32, 2.500000e-01:3>>
}

func.func @interior_padding(%arg0: tensor<3x!quant.uniform<i8:f32, 2.500000e-01:3>>, %arg1: tensor<!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<8x!quant.uniform<i8:f32, 2.500000e-01:3>> {
  %0 = stablehlo.pad %arg0, %arg1, low = [1], high = [0], interior = [2] : (tensor<3x!quant.uniform<i8:f32, 2.500000e-01:3>>, tensor<!quant.uniform<i8:f32, 2.500000e-01:3>>) -> tensor<8x!quant.uniform<i8:f32, 2.500000e-01:3>>
  return %0 : tensor<8x!quant.uniform<i8:f32, 2.500000e-01:3>>
}
