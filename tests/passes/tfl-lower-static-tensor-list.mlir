// RUN: -tfl-lower-static-tensor-list=enable-dynamic-update-slice

func.func @set_and_get(%n: tensor<i32>, %i: tensor<i32>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %s = arith.constant dense<[4]> : tensor<1xi32>
  %l = "tf.TensorListReserve"(%s, %n) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
  %m = "tf.TensorListSetItem"(%l, %i, %x) : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<i32>, tensor<4xf32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
  %p = "tf.TensorListPushBack"(%m, %x) : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<4xf32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
  %y = "tf.TensorListGetItem"(%p, %i, %s) : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<i32>, tensor<1xi32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
