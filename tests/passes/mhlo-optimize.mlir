// RUN: -mhlo-optimize
func.func @products_joined_along_a_batch(%a: tensor<1x4x5xf32>, %b: tensor<2x4x5xf32>, %c: tensor<1x5x6xf32>, %d: tensor<2x5x6xf32>) -> tensor<3x4x6xf32> {
  %0 = "mhlo.dot_general"(%a, %c) {dot_dimension_numbers = #mhlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>} : (tensor<1x4x5xf32>, tensor<1x5x6xf32>) -> tensor<1x4x6xf32>
  %1 = "mhlo.dot_general"(%b, %d) {dot_dimension_numbers = #mhlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>} : (tensor<2x4x5xf32>, tensor<2x5x6xf32>) -> tensor<2x4x6xf32>
  %2 = "mhlo.concatenate"(%0, %1) {dimension = 0 : i64} : (tensor<1x4x6xf32>, tensor<2x4x6xf32>) -> tensor<3x4x6xf32>
  return %2 : tensor<3x4x6xf32>
}

func.func @products_joined_along_columns(%a: tensor<4x5xf32>, %c: tensor<5x2xf32>, %d: tensor<5x3xf32>) -> tensor<4x5xf32> {
  %0 = "mhlo.dot"(%a, %c) : (tensor<4x5xf32>, tensor<5x2xf32>) -> tensor<4x2xf32>
  %1 = "mhlo.dot"(%a, %d) {precision_config = [#mhlo<precision HIGH>, #mhlo<precision HIGH>]} : (tensor<4x5xf32>, tensor<5x3xf32>) -> tensor<4x3xf32>
  %2 = "mhlo.concatenate"(%0, %1) {dimension = 1 : i64} : (tensor<4x2xf32>, tensor<4x3xf32>) -> tensor<4x5xf32>
  return %2 : tensor<4x5xf32>
}

func.func @neighbouring_slices(%x: tensor<8x2xf32>, %y: tensor<1x2xf32>) -> tensor<6x2xf32> {
  %0 = "mhlo.slice"(%x) {start_indices = dense<[1, 0]> : tensor<2xi64>, limit_indices = dense<[2, 2]> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} : (tensor<8x2xf32>) -> tensor<1x2xf32>
  %1 = "mhlo.slice"(%x) {start_indices = dense<[2, 0]> : tensor<2xi64>, limit_indices = dense<[5, 2]> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} : (tensor<8x2xf32>) -> tensor<3x2xf32>
  %2 = "mhlo.concatenate"(%y, %0, %1, %y) {dimension = 0 : i64} : (tensor<1x2xf32>, tensor<1x2xf32>, tensor<3x2xf32>, tensor<1x2xf32>) -> tensor<6x2xf32>
  %3 = "mhlo.concatenate"(%0, %1, %y, %y) {dimension = 0 : i64} : (tensor<1x2xf32>, tensor<3x2xf32>, tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<6x2xf32>
  %4 = mhlo.add %2, %3 : tensor<6x2xf32>
  return %4 : tensor<6x2xf32>
}

func.func @reshaped_slices(%x: tensor<3x4x6xf32>) -> tensor<2x6x4xf32> {
  %0 = "mhlo.slice"(%x) {start_indices = dense<0> : tensor<3xi64>, limit_indices = dense<[1, 4, 6]> : tensor<3xi64>, strides = dense<1> : tensor<3xi64>} : (tensor<3x4x6xf32>) -> tensor<1x4x6xf32>
  %1 = "mhlo.slice"(%x) {start_indices = dense<[1, 0, 0]> : tensor<3xi64>, limit_indices = dense<[2, 4, 6]> : tensor<3xi64>, strides = dense<1> : tensor<3xi64>} : (tensor<3x4x6xf32>) -> tensor<1x4x6xf32>
  %2 = mhlo.reshape %0 : (tensor<1x4x6xf32>) -> tensor<1x6x4xf32>
  %3 = mhlo.reshape %1 : (tensor<1x4x6xf32>) -> tensor<1x6x4xf32>
  %4 = "mhlo.concatenate"(%2, %3) {dimension = 0 : i64} : (tensor<1x6x4xf32>, tensor<1x6x4xf32>) -> tensor<2x6x4xf32>
  return %4 : tensor<2x6x4xf32>
}

func.func @reshapes_around_a_product(%x: tensor<2x3x8xf32>, %w: tensor<8x5xf32>) -> tensor<2x3x5xf32> {
  %0 = mhlo.reshape %x : (tensor<2x3x8xf32>) -> tensor<6x8xf32>
  %1 = "mhlo.dot"(%0, %w) : (tensor<6x8xf32>, tensor<8x5xf32>) -> tensor<6x5xf32>
  %2 = mhlo.reshape %1 : (tensor<6x5xf32>) -> tensor<2x3x5xf32>
  return %2 : tensor<2x3x5xf32>
}

func.func @reshape_of_a_broadcast(%x: tensor<7xf32>, %s: tensor<f32>, %u: tensor<1x1xf32>) -> (tensor<3x7xf32>, tensor<6xf32>, tensor<2x3xf32>, tensor<6x7xf32>) {
  %0 = "mhlo.broadcast_in_dim"(%x) {broadcast_dimensions = dense<2> : tensor<1xi64>} : (tensor<7xf32>) -> tensor<1x3x7xf32>
  %1 = mhlo.reshape %0 : (tensor<1x3x7xf32>) -> tensor<3x7xf32>
  %2 = "mhlo.broadcast_in_dim"(%s) {broadcast_dimensions = dense<> : tensor<0xi64>} : (tensor<f32>) -> tensor<2x3xf32>
  %3 = mhlo.reshape %2 : (tensor<2x3xf32>) -> tensor<6xf32>
  %4 = "mhlo.broadcast_in_dim"(%u) {broadcast_dimensions = dense<[0, 1]> : tensor<2xi64>} : (tensor<1x1xf32>) -> tensor<2x1x3xf32>
  %5 = mhlo.reshape %4 : (tensor<2x1x3xf32>) -> tensor<2x3xf32>
  %6 = "mhlo.broadcast_in_dim"(%x) {broadcast_dimensions = dense<2> : tensor<1xi64>} : (tensor<7xf32>) -> tensor<2x3x7xf32>
  %7 = mhlo.reshape %6 : (tensor<2x3x7xf32>) -> tensor<6x7xf32>
  return %1, %3, %5, %7 : tensor<3x7xf32>, tensor<6xf32>, tensor<2x3xf32>, tensor<6x7xf32>
}

func.func @pads(%x: tensor<4xf32>, %v: tensor<f32>) -> (tensor<7xf32>, tensor<10xf32>) {
  %c = mhlo.constant dense<2.0> : tensor<f32>
  %0 = "mhlo.pad"(%x, %v) {edge_padding_low = dense<1> : tensor<1xi64>, edge_padding_high = dense<0> : tensor<1xi64>, interior_padding = dense<0> : tensor<1xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<5xf32>
  %1 = "mhlo.pad"(%0, %v) {edge_padding_low = dense<1> : tensor<1xi64>, edge_padding_high = dense<1> : tensor<1xi64>, interior_padding = dense<0> : tensor<1xi64>} : (tensor<5xf32>, tensor<f32>) -> tensor<7xf32>
  %2 = "mhlo.pad"(%x, %c) {edge_padding_low = dense<1> : tensor<1xi64>, edge_padding_high = dense<0> : tensor<1xi64>, interior_padding = dense<1> : tensor<1xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
  %3 = "mhlo.pad"(%2, %c) {edge_padding_low = dense<1> : tensor<1xi64>, edge_padding_high = dense<1> : tensor<1xi64>, interior_padding = dense<0> : tensor<1xi64>} : (tensor<8xf32>, tensor<f32>) -> tensor<10xf32>
  return %1, %3 : tensor<7xf32>, tensor<10xf32>
}

func.func @slices_used_once(%x: tensor<8xf32>, %y: tensor<1xf32>) -> (tensor<5xf32>, tensor<4xf32>) {
  %0 = "mhlo.slice"(%x) {start_indices = dense<1> : tensor<1xi64>, limit_indices = dense<2> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>} : (tensor<8xf32>) -> tensor<1xf32>
  %1 = "mhlo.slice"(%x) {start_indices = dense<2> : tensor<1xi64>, limit_indices = dense<5> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>} : (tensor<8xf32>) -> tensor<3xf32>
  %2 = "mhlo.concatenate"(%y, %0, %1) {dimension = 0 : i64} : (tensor<1xf32>, tensor<1xf32>, tensor<3xf32>) -> tensor<5xf32>
  %3 = "mhlo.slice"(%x) {start_indices = dense<1> : tensor<1xi64>, limit_indices = dense<2> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>} : (tensor<8xf32>) -> tensor<1xf32>
  %4 = "mhlo.slice"(%x) {start_indices = dense<2> : tensor<1xi64>, limit_indices = dense<5> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>} : (tensor<8xf32>) -> tensor<3xf32>
  %5 = "mhlo.concatenate"(%3, %4) {dimension = 0 : i64} : (tensor<1xf32>, tensor<3xf32>) -> tensor<4xf32>
  return %2, %5 : tensor<5xf32>, tensor<4xf32>
}

func.func @reshape_to_the_same_rank(%x: tensor<1x1x5xf32>) -> tensor<3x1x5xf32> {
  %0 = "mhlo.broadcast_in_dim"(%x) {broadcast_dimensions = dense<[0, 1, 2]> : tensor<3xi64>} : (tensor<1x1x5xf32>) -> tensor<1x3x5xf32>
  %1 = mhlo.reshape %0 : (tensor<1x3x5xf32>) -> tensor<3x1x5xf32>
  return %1 : tensor<3x1x5xf32>
}
