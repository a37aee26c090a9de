// RUN: -canonicalize
func.func @neutral(%x: tensor<2xi32>, %f: tensor<2xf32>, %p: tensor<2xi1>) -> (tensor<2xi32>, tensor<2xf32>, tensor<2xi1>, tensor<2xi32>) {
  %zero = mhlo.constant dense<0> : tensor<2xi32>
  %one = mhlo.constant dense<1.0> : tensor<2xf32>
  %yes = mhlo.constant dense<true> : tensor<2xi1>
  %0 = mhlo.add %zero, %x : tensor<2xi32>
  %1 = mhlo.multiply %f, %one : tensor<2xf32>
  %2 = mhlo.and %p, %yes : tensor<2xi1>
  %3 = mhlo.select %yes, %x, %zero : tensor<2xi1>, tensor<2xi32>
  return %0, %1, %2, %3 : tensor<2xi32>, tensor<2xf32>, tensor<2xi1>, tensor<2xi32>
}

func.func @constants() -> (tensor<2xi32>, tensor<6xi32>, tensor<3x1xi32>, tensor<3xi1>, tensor<6xi32>, tensor<3xi32>, tensor<3xi32>) {
  %c = mhlo.constant dense<[1, -2, 3]> : tensor<3xi32>
  %d = mhlo.constant dense<[[1, 2, 3]]> : tensor<1x3xi32>
  %v = mhlo.constant dense<9> : tensor<i32>
  %0 = "mhlo.slice"(%c) {start_indices = dense<0> : tensor<1xi64>, limit_indices = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} : (tensor<3xi32>) -> tensor<2xi32>
  %1 = "mhlo.concatenate"(%c, %c) {dimension = 0 : i64} : (tensor<3xi32>, tensor<3xi32>) -> tensor<6xi32>
  %2 = "mhlo.transpose"(%d) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<1x3xi32>) -> tensor<3x1xi32>
  %5 = mhlo.abs %c : tensor<3xi32>
  %3 = mhlo.compare LT, %c, %5 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
  %4 = "mhlo.pad"(%c, %v) {edge_padding_low = dense<1> : tensor<1xi64>, edge_padding_high = dense<2> : tensor<1xi64>, interior_padding = dense<0> : tensor<1xi64>} : (tensor<3xi32>, tensor<i32>) -> tensor<6xi32>
  %6 = "mhlo.reverse"(%c) {dimensions = dense<0> : tensor<1xi64>} : (tensor<3xi32>) -> tensor<3xi32>
  return %0, %1, %2, %3, %4, %5, %6 : tensor<2xi32>, tensor<6xi32>, tensor<3x1xi32>, tensor<3xi1>, tensor<6xi32>, tensor<3xi32>, tensor<3xi32>
}

func.func @movement(%x: tensor<2x3xf32>, %row: tensor<3xf32>) -> (tensor<2x3xf32>, tensor<1x3xf32>, tensor<3x2xf32>, tensor<4x2x3xf32>, tensor<3x1xf32>, tensor<1x3xf32>, tensor<2x3xi32>) {
  %0 = "mhlo.transpose"(%x) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = "mhlo.transpose"(%0) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %2 = "mhlo.broadcast_in_dim"(%row) {broadcast_dimensions = dense<1> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<1x3xf32>
  %3 = "mhlo.broadcast_in_dim"(%x) {broadcast_dimensions = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %4 = "mhlo.broadcast_in_dim"(%row) {broadcast_dimensions = dense<1> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  %5 = "mhlo.broadcast_in_dim"(%4) {broadcast_dimensions = dense<[1, 2]> : tensor<2xi64>} : (tensor<2x3xf32>) -> tensor<4x2x3xf32>
  %6 = "mhlo.transpose"(%2) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<1x3xf32>) -> tensor<3x1xf32>
  %seven = mhlo.constant dense<7> : tensor<i32>
  %7 = "mhlo.dynamic_slice"(%x, %seven, %seven) {slice_sizes = dense<[1, 3]> : tensor<2xi64>} : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<1x3xf32>
  %8 = "mhlo.iota"() {iota_dimension = 1 : i64} : () -> tensor<2x3xi32>
  return %1, %2, %3, %5, %6, %7, %8 : tensor<2x3xf32>, tensor<1x3xf32>, tensor<3x2xf32>, tensor<4x2x3xf32>, tensor<3x1xf32>, tensor<1x3xf32>, tensor<2x3xi32>
}

func.func @known_sizes(%x: tensor<2x3xf32>, %row: tensor<3xf32>, %s: tensor<2xindex>) -> (tensor<3x2xf32>, tensor<2x3xf32>, tensor<3xf32>) {
  %0 = mhlo.dynamic_reshape %x, %s : (tensor<2x3xf32>, tensor<2xindex>) -> tensor<3x2xf32>
  %1 = "mhlo.dynamic_broadcast_in_dim"(%row, %s) {broadcast_dimensions = dense<1> : tensor<1xi64>} : (tensor<3xf32>, tensor<2xindex>) -> tensor<2x3xf32>
  %2 = mhlo.tuple %x, %row : tuple<tensor<2x3xf32>, tensor<3xf32>>
  %3 = mhlo.get_tuple_element %2[1] : (tuple<tensor<2x3xf32>, tensor<3xf32>>) -> tensor<3xf32>
  return %0, %1, %3 : tensor<3x2xf32>, tensor<2x3xf32>, tensor<3xf32>
}
