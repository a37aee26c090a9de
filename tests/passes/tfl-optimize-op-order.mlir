// RUN: -tfl-optimize-op-order

!table = tensor<50x4x!quant.uniform<i8:f32, 0.5>>

func.func @shrinks(%table: !table, %i: tensor<3xi32>) -> tensor<3x4xf32> {
  %0 = "tfl.dequantize"(%table) : (!table) -> tensor<50x4xf32>
  %1 = "tfl.gather"(%0, %i) {axis = 0 : i32} : (tensor<50x4xf32>, tensor<3xi32>) -> tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

func.func @grows(%table: !table, %i: tensor<70xi32>) -> tensor<70x4xf32> {
  %0 = "tfl.dequantize"(%table) : (!table) -> tensor<50x4xf32>
  %1 = "tfl.gather"(%0, %i) {axis = 0 : i32} : (tensor<50x4xf32>, tensor<70xi32>) -> tensor<70x4xf32>
  return %1 : tensor<70x4xf32>
}

func.func @an_average_would_be_rounded(%x: tensor<1x2x2x1x!quant.uniform<i8:f32, 0.5>>) -> tensor<1x1x1x1xf32> {
  %0 = "tfl.dequantize"(%x) : (tensor<1x2x2x1x!quant.uniform<i8:f32, 0.5>>) -> tensor<1x2x2x1xf32>
  %1 = "tfl.average_pool_2d"(%0) {filter_height = 2 : i32, filter_width = 2 : i32, stride_h = 2 : i32, stride_w = 2 : i32, padding = "VALID", fused_activation_function = "NONE"} : (tensor<1x2x2x1xf32>) -> tensor<1x1x1x1xf32>
  return %1 : tensor<1x1x1x1xf32>
}
