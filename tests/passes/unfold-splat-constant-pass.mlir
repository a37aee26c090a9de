// RUN: -unfold-splat-constant-pass
func.func @main() -> (tensor<1xf32>, tensor<2xi1>, tensor<40xf32>, tensor<2xi32>, tensor<3xcomplex<f32>>) {
  %0 = mhlo.constant dense<1.0> : tensor<1xf32>
  %1 = mhlo.constant dense<true> : tensor<2xi1>
  %2 = mhlo.constant dense<3.0> : tensor<40xf32>
  %3 = mhlo.constant dense<[1, 2]> : tensor<2xi32>
  %4 = mhlo.constant dense<(1.0, 2.0)> : tensor<3xcomplex<f32>>
  return %0, %1, %2, %3, %4 : tensor<1xf32>, tensor<2xi1>, tensor<40xf32>, tensor<2xi32>, tensor<3xcomplex<f32>>
}
