// RUN: -canonicalize

func.func @static_sizes(%x: tensor<5x1x3xf32>, %y: tensor<7x1xf32>) -> (!shape.shape, index) {
  %0 = shape.shape_of %x : tensor<5x1x3xf32> -> tensor<3xindex>
  %1 = shape.shape_of %y : tensor<7x1xf32> -> tensor<2xindex>
  %2 = shape.broadcast %0, %1 : tensor<3xindex>, tensor<2xindex> -> tensor<?xindex>
  %last = arith.constant -1 : index
  %head, %tail = "shape.split_at"(%2, %last) : (tensor<?xindex>, index) -> (!shape.shape, !shape.shape)
  %3 = shape.concat %tail, %head : !shape.shape, !shape.shape -> !shape.shape
  %4 = shape.num_elements %2 : tensor<?xindex> -> index
  return %3, %4 : !shape.shape, index
}

// Only the second constraint can fail.
func.func @constraints(%x: tensor<?x3xf32>, %row: tensor<3xf32>, %y: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = shape.shape_of %x : tensor<?x3xf32> -> tensor<2xindex>
  %1 = shape.shape_of %row : tensor<3xf32> -> tensor<1xindex>
  %2 = shape.shape_of %y : tensor<?x3xf32> -> tensor<2xindex>
  %sure = shape.cstr_broadcastable %0, %1 : tensor<2xindex>, tensor<1xindex>
  %open = shape.cstr_broadcastable %0, %2, %0 : tensor<2xindex>, tensor<2xindex>, tensor<2xindex>
  %both = shape.assuming_all %sure, %open
  %3 = shape.assuming %sure -> (tensor<?x3xf32>) {
    %4 = shape.assuming %both -> (tensor<?x3xf32>) {
      %5 = mhlo.add %x, %y : tensor<?x3xf32>
      shape.assuming_yield %5 : tensor<?x3xf32>
    }
    shape.assuming_yield %4 : tensor<?x3xf32>
  }
  return %3 : tensor<?x3xf32>
}

func.func @constant_like(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "chlo.constant_like"(%x) <{value = 2.5 : f32}> : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
