// RUN: -optimize-int-graph

func.func @main(%x: tensor<4x3xi8>, %w: tensor<3x2xi8>, %offset: tensor<2xi32>, %bias: tensor<i32>) -> tensor<4x2xi32> {
  %0 = "mhlo.dot_general"(%x, %w) {dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (tensor<4x3xi8>, tensor<3x2xi8>) -> tensor<4x2xi32>
  %1 = chlo.broadcast_subtract %0, %offset : (tensor<4x2xi32>, tensor<2xi32>) -> tensor<4x2xi32>
  %2 = chlo.broadcast_add %1, %bias : (tensor<4x2xi32>, tensor<i32>) -> tensor<4x2xi32>
  return %2 : tensor<4x2xi32>
}
