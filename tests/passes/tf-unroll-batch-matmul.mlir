// RUN: -tf-unroll-batch-matmul
func.func @f(%a: tensor<2x3x4xf32>, %b: tensor<5x4xf32>) -> tensor<2x3x5xf32> {
  %0 = "tf.BatchMatMulV2"(%a, %b) {adj_y = true} : (tensor<2x3x4xf32>, tensor<5x4xf32>) -> tensor<2x3x5xf32>
  return %0 : tensor<2x3x5xf32>
}
!z = tensor<2x2xcomplex<f32>>
func.func @adjoint_conjugates(%a: !z) -> !z {
  %0 = "tf.BatchMatMulV2"(%a, %a) {adj_x = true} : (!z, !z) -> !z
  return %0 : !z
}
