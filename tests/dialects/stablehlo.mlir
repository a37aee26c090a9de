// RUN:

!m = tensor<2x3xf32>
!s = tensor<f32>
!i = tensor<i32>
!image = tensor<1x8x8x2xf32>

func.func @elementwise(%x: !m, %s: !s, %d: tensor<?x3xf32>) {
  %k = stablehlo.constant dense<1> : !i
  %f = stablehlo.constant {a} dense<1.0> : !m
  %0 = stablehlo.add %x, %f {a} : !m
  %1 = stablehlo.multiply %x, %d : (!m, tensor<?x3xf32>) -> !m
  %2 = stablehlo.compare LT, %x, %f, FLOAT : (!m, !m) -> tensor<2x3xi1>
  %3 = stablehlo.compare EQ, %x, %f : (!m, !m) -> tensor<2x3xi1>
  %4 = stablehlo.select %2, %x, %f : tensor<2x3xi1>, !m
  %5 = stablehlo.select %2, %x, %d : (tensor<2x3xi1>, !m, tensor<?x3xf32>) -> !m
  %6 = stablehlo.clamp %s, %x, %s : (!s, !m, !s) -> !m
  %7 = stablehlo.complex %x, %x : tensor<2x3xcomplex<f32>>
  %8 = stablehlo.is_finite %x : (!m) -> tensor<2x3xi1>
  %9 = stablehlo.convert %x : !m
  %10 = stablehlo.bitcast_convert %x : (!m) -> tensor<2x3xi32>
  %11 = stablehlo.reduce_precision %x, format = e5m10 : !m
  %12 = stablehlo.exponential %x : !m
  %13:2 = stablehlo.optimization_barrier %x, %s : !m, !s
  return
}

func.func @movement(%x: !m, %s: !s, %i: !i, %n: tensor<2xi32>) {
  %0 = stablehlo.broadcast_in_dim %x, dims = [0, 2] : (!m) -> tensor<2x4x3xf32>
  %1 = stablehlo.broadcast %x, sizes = [4] : (!m) -> tensor<4x2x3xf32>
  %2 = stablehlo.dynamic_broadcast_in_dim %s, %n, dims = [] : (!s, tensor<2xi32>) -> tensor<?x?xf32>
  %3 = stablehlo.concatenate %x, %x, dim = 0 : (!m, !m) -> tensor<4x3xf32>
  %4 = stablehlo.slice %x [0:1, 0:3:2] : (!m) -> tensor<1x2xf32>
  %5 = stablehlo.dynamic_slice %x, %i, %i, sizes = [1, 2] : (!m, !i, !i) -> tensor<1x2xf32>
  %6 = stablehlo.dynamic_update_slice %x, %x, %i, %i : (!m, !m, !i, !i) -> !m
  %7 = stablehlo.real_dynamic_slice %x, %n, %n, %n : (!m, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %8 = stablehlo.pad %x, %s, low = [0, 1], high = [0, 0], interior = [0, 1] : (!m, !s) -> tensor<2x6xf32>
  %9 = stablehlo.dynamic_pad %x, %s, %n, %n, %n : (!m, !s, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %10 = stablehlo.reshape %x : (!m) -> tensor<6xf32>
  %11 = stablehlo.dynamic_reshape %x, %n : (!m, tensor<2xi32>) -> tensor<?x?xf32>
  %12 = stablehlo.transpose %x, dims = [1, 0] : (!m) -> tensor<3x2xf32>
  %13 = stablehlo.reverse %x, dims = [1] : !m
  %14 = stablehlo.iota dim = 0 : !m
  %15 = stablehlo.dynamic_iota %n, dim = 1 : (tensor<2xi32>) -> tensor<?x?xf32>
  %16 = stablehlo.get_dimension_size %x, dim = 1 : (!m) -> !i
  %17 = stablehlo.set_dimension_size %x, %i, dim = 1 : (!m, !i) -> !m
  %18 = "stablehlo.gather"(%x, %n) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>} : (!m, tensor<2xi32>) -> !m
  %19 = "stablehlo.scatter"(%x, %n, %x) ({
  ^bb0(%a: !s, %b: !s):
    stablehlo.return %b : !s
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (!m, tensor<2xi32>, !m) -> !m
  %20 = stablehlo.tuple %x, %s : tuple<!m, !s>
  %21 = stablehlo.get_tuple_element %20[1] : (tuple<!m, !s>) -> !s
  return
}

func.func @layers(%x: !m, %s: !s, %v: tensor<3xf32>, %image: !image, %w: tensor<3x3x2x2xf32>, %n: tensor<2xi64>) {
  %0 = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, HIGH] : (!m, !m) -> tensor<2xf32>
  %1 = stablehlo.dot_general %x, %x, contracting_dims = [1] x [1] : (!m, !m) -> tensor<2x2xf32>
  %2 = stablehlo.dot %x, %v, precision = [DEFAULT, DEFAULT] : (!m, tensor<3xf32>) -> tensor<2xf32>
  %3 = stablehlo.convolution(%image, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (!image, tensor<3x3x2x2xf32>) -> !image
  %4 = stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [0] : (!m, !s) -> tensor<3xf32>
  %5:2 = stablehlo.reduce(%x init: %s), (%x init: %s) across dimensions = [0] : (!m, !m, !s, !s) -> (tensor<3xf32>, tensor<3xf32>)
   reducer(%a: !s, %c: !s) (%b: !s, %d: !s) {
    stablehlo.return %a, %d : !s, !s
  }
  %6 = "stablehlo.reduce_window"(%x, %s) ({
  ^bb0(%a: !s, %b: !s):
    %r = stablehlo.maximum %a, %b : !s
    stablehlo.return %r : !s
  }) {window_dimensions = array<i64: 1, 2>, padding = dense<[[0, 0], [0, 1]]> : tensor<2x2xi64>} : (!m, !s) -> !m
  %7 = "stablehlo.sort"(%x) ({
  ^bb0(%a: !s, %b: !s):
    %r = stablehlo.compare GT, %a, %b : (!s, !s) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  }) {dimension = 1 : i64} : (!m) -> !m
  %8 = stablehlo.fft %x, type = RFFT, length = [3] : (!m) -> tensor<2x2xcomplex<f32>>
  %9 = stablehlo.rng %s, %s, %n, distribution = UNIFORM : (!s, !s, tensor<2xi64>) -> tensor<?x?xf32>
  %10 = "stablehlo.batch_norm_inference"(%x, %v, %v, %v, %v) {epsilon = 0.5 : f32, feature_index = 1 : i64} : (!m, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> !m
  %11:3 = "stablehlo.batch_norm_training"(%x, %v, %v) {epsilon = 0.5 : f32, feature_index = 1 : i64} : (!m, tensor<3xf32>, tensor<3xf32>) -> (!m, tensor<3xf32>, tensor<3xf32>)
  %12 = stablehlo.cholesky %1, lower = true : tensor<2x2xf32>
  %13 = stablehlo.einsum %x, %v, config = "ab,b->a" : (!m, tensor<3xf32>) -> tensor<2xf32>
  return
}

func.func @control(%x: !m, %i: !i) {
  %0:2 = stablehlo.while(%n = %i, %y = %x) : !i, !m
   cond {
    %r = stablehlo.compare LT, %n, %i : (!i, !i) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  } do {
    stablehlo.return %n, %y : !i, !m
  }
  %1 = "stablehlo.case"(%i) ({
    stablehlo.return %x : !m
  }) : (!i) -> !m
  %2 = stablehlo.custom_call @target(%x) {has_side_effect = true, b} : (!m) -> !m
  %3 = stablehlo.composite "my.same" %x {decomposition = @same, version = 1 : i32} : (!m) -> !m
  %4 = stablehlo.create_token : !stablehlo.token
  %5 = stablehlo.after_all %4, %4 : !stablehlo.token
  %6 = "stablehlo.send"(%x, %5) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true} : (!m, !stablehlo.token) -> !stablehlo.token
  %7 = stablehlo.replica_id : tensor<ui32>
  return
}

func.func private @same(%x: !m) -> !m {
  return %x : !m
}
