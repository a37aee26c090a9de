// RUN:

!d = tensor<?xf32>

func.func @main(%x: !d, %y: tensor<2x?xf32>, %i: index) -> !d {
  %0 = chlo.broadcast_add %x, %y {broadcast_dimensions = array<i64: 1>} : (!d, tensor<2x?xf32>) -> tensor<2x?xf32>
  %1 = chlo.broadcast_compare %x, %x {comparison_direction = #chlo<comparison_direction LT>} : (!d, !d) -> tensor<?xi1>
  %2 = chlo.broadcast_select %1, %x, %x : (tensor<?xi1>, !d, !d) -> !d
  %3 = chlo.erf %x : !d -> !d
  %4 = "chlo.constant_like"(%x) {value = 1.0 : f32} : (!d) -> !d
  %5:2 = chlo.top_k(%x, k = 2) : !d -> (tensor<2xf32>, tensor<2xi32>)
  %6 = chlo.constant dense<1.0> : tensor<f32>
  %7 = chlo.zeta %x, %x : !d, !d -> !d
  %s = shape.shape_of %x : !d -> tensor<1xindex>
  %c = shape.const_shape [2] : tensor<1xindex>
  %b = shape.broadcast %s, %c : tensor<1xindex>, tensor<1xindex> -> tensor<1xindex>
  %e = shape.to_extent_tensor %b : tensor<1xindex> -> tensor<1xindex>
  %n = shape.num_elements %s : tensor<1xindex> -> index
  %h, %t = "shape.split_at"(%s, %i) : (tensor<1xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %j = shape.concat %h, %t : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %w = shape.cstr_broadcastable %s, %c : tensor<1xindex>, tensor<1xindex>
  %q = shape.cstr_eq %s, %c : tensor<1xindex>, tensor<1xindex>
  %k = shape.const_witness true
  %a = shape.assuming_all %w, %q, %k
  %z = shape.const_size 2
  %dim = tensor.dim %x, %i : !d
  %all = tensor.from_elements %dim, %n : tensor<2xindex>
  %r = shape.assuming %a -> (!d) {
    shape.assuming_yield %x : !d
  }
  return %r : !d
}
