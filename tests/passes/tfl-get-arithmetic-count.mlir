// RUN: -tfl-get-arithmetic-count

func.func @counts(%x: tensor<5x3xf32>, %d: tensor<?xf32>) -> (tensor<5x2xf32>, tensor<?xf32>) {
  %w = arith.constant dense<[[1.0, -2.0, 0.5], [0.25, 0.0, 4.0]]> : tensor<2x3xf32>
  %b = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %y = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", weights_format = "DEFAULT", keep_num_dims = true} : (tensor<5x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<5x2xf32>
  %z = "tfl.tanh"(%y) : (tensor<5x2xf32>) -> tensor<5x2xf32>
  %e = "tfl.add"(%d, %d) {fused_activation_function = "NONE"} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %z, %e : tensor<5x2xf32>, tensor<?xf32>
}
