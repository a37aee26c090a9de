// RUN: -constant-fold-broadcast-pass
func.func @main() -> (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %row = mhlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %all = mhlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %0 = "mhlo.broadcast_in_dim"(%row) {broadcast_dimensions = dense<0> : tensor<1xi64>} : (tensor<2xf32>) -> tensor<2x2xf32>
  %1 = mhlo.multiply %0, %all : tensor<2x2xf32>
  %2 = mhlo.add %0, %all : tensor<2x2xf32>
  %3 = mhlo.multiply %0, %0 : tensor<2x2xf32>
  return %1, %2, %3 : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}
