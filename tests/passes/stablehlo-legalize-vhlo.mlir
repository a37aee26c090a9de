// RUN: -stablehlo-legalize-vhlo -reconcile-unrealized-casts
func.func private @body(tensor<2xf32>) -> tensor<2xf32>
func.func @main(%x: tensor<2xf32>, %i: tensor<1x1xi32>) -> (tensor<f32>, tensor<1xf32>, tensor<2xi1>) {
  %c = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = stablehlo.composite "my.op" %x {composite_attributes = {a = 1 : i32, b = [0.5 : f32, "s", true], t = f32}, decomposition = @body} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = stablehlo.custom_call @foo(%0) {extra = 2 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = stablehlo.exponential %1 : tensor<2xf32>
  %3 = stablehlo.dot_general %2, %c, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  %4 = "stablehlo.gather"(%x, %i) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1>} : (tensor<2xf32>, tensor<1x1xi32>) -> tensor<1xf32>
  %5 = stablehlo.compare LT, %x, %c : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %3, %4, %5 : tensor<f32>, tensor<1xf32>, tensor<2xi1>
}
