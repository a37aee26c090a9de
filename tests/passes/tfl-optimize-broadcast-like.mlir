// RUN: -tfl-optimize-broadcast-like

func.func @goes(%x: tensor<5x3xf32>, %row: tensor<3xf32>) -> tensor<5x3xf32> {
  %shape = arith.constant dense<[5, 3]> : tensor<2xi32>
  %0 = "tfl.broadcast_to"(%row, %shape) : (tensor<3xf32>, tensor<2xi32>) -> tensor<5x3xf32>
  %1 = tfl.mul %x, %0 {fused_activation_function = "NONE"} : tensor<5x3xf32>
  return %1 : tensor<5x3xf32>
}

// Only the broadcast knows of the five rows.
func.func @moves(%x: tensor<3xf32>, %row: tensor<3xf32>) -> tensor<5x3xf32> {
  %shape = arith.constant dense<[5, 3]> : tensor<2xi32>
  %0 = "tfl.broadcast_to"(%row, %shape) : (tensor<3xf32>, tensor<2xi32>) -> tensor<5x3xf32>
  %1 = tfl.mul(%x, %0) <{fused_activation_function = "NONE"}> : (tensor<3xf32>, tensor<5x3xf32>) -> tensor<5x3xf32>
  return %1 : tensor<5x3xf32>
}
