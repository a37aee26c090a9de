// RUN: -shlo-simplify
func.func @main(%x: tensor<2xf32>, %n: tensor<2xi64>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) {
  %four = stablehlo.constant dense<[4.0, -8.0]> : tensor<2xf32>
  %tiny = stablehlo.constant dense<[1.0, 1.0e-40]> : tensor<2xf32>
  %seven = stablehlo.constant dense<[7, -7]> : tensor<2xi64>
  %two = stablehlo.constant dense<2> : tensor<2xi64>
  %zero = stablehlo.constant dense<0> : tensor<2xi64>
  %0 = stablehlo.divide %x, %four : tensor<2xf32>
  // The reciprocal would overflow.
  %1 = stablehlo.divide %x, %tiny : tensor<2xf32>
  %2 = stablehlo.divide %seven, %two : tensor<2xi64>
  %3 = stablehlo.divide %seven, %zero : tensor<2xi64>
  %4 = stablehlo.divide %n, %two : tensor<2xi64>
  return %0, %1, %2, %3, %4 : tensor<2xf32>, tensor<2xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>
}
