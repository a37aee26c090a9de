// RUN: -tfl-cleanup-optimization-barrier
func.func @main(%x: tensor<2xf32>, %y: tensor<i32>) -> (tensor<i32>, tensor<2xf32>) {
  %0:2 = stablehlo.optimization_barrier %x, %y : tensor<2xf32>, tensor<i32>
  return %0#1, %0#0 : tensor<i32>, tensor<2xf32>
}
