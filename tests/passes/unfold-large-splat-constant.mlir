// RUN: -unfold-large-splat-constant

func.func @main() -> (tensor<31249xf32>, tensor<250x125xf32>, tensor<900000xi8>) {
  %small = arith.constant dense<3.0> : tensor<31249xf32>
  %large = arith.constant dense<3.0> : tensor<250x125xf32>
  %bytes = arith.constant dense<3> : tensor<900000xi8>
  return %small, %large, %bytes : tensor<31249xf32>, tensor<250x125xf32>, tensor<900000xi8>
}
