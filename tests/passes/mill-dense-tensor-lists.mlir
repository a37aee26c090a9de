// RUN: -mill-dense-tensor-lists
func.func @unknown_batch(%x: tensor<?x3xf32>, %i: tensor<i32>) -> tensor<4x?x3xf32> {
  %shape = "tf.Const"() {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %n = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.TensorListReserve"(%shape, %n) : (tensor<2xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<?x3xf32>>>
  %1 = "tf.TensorListSetItem"(%0, %i, %x) : (tensor<!tf_type.variant<tensor<?x3xf32>>>, tensor<i32>, tensor<?x3xf32>) -> tensor<!tf_type.variant<tensor<?x3xf32>>>
  %2 = "tf.TensorListStack"(%1, %shape) : (tensor<!tf_type.variant<tensor<?x3xf32>>>, tensor<2xi32>) -> tensor<4x?x3xf32>
  return %2 : tensor<4x?x3xf32>
}

// Nothing shows that the items have one shape, so the list stays.
func.func @may_be_ragged(%x: tensor<?xf32>, %i: tensor<i32>) -> tensor<?xf32> {
  %0 = "tf.TensorListReserve"(%i, %i) : (tensor<i32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<?xf32>>>
  %1 = "tf.TensorListSetItem"(%0, %i, %x) : (tensor<!tf_type.variant<tensor<?xf32>>>, tensor<i32>, tensor<?xf32>) -> tensor<!tf_type.variant<tensor<?xf32>>>
  %2 = "tf.TensorListGetItem"(%1, %i, %i) : (tensor<!tf_type.variant<tensor<?xf32>>>, tensor<i32>, tensor<i32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}
