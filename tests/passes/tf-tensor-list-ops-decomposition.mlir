// RUN: -tf-tensor-list-ops-decomposition -split-input-file

func.func @main(%i: tensor<i32>, %x: tensor<2xf32>, %s: tensor<1xi32>) -> (tensor<2xf32>, tensor<i32>, tensor<4x2xf32>) {
  %n = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %l = "tf.TensorListReserve"(%s, %n) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  %m = "tf.TensorListSetItem"(%l, %i, %x) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  %g = "tf.TensorListGetItem"(%m, %i, %s) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<1xi32>) -> tensor<2xf32>
  %a = "tf.AddN"(%m, %l) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<!tf_type.variant<tensor<2xf32>>>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  %z = "tf.ZerosLike"(%a) : (tensor<!tf_type.variant<tensor<2xf32>>>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  %y = "tf.StopGradient"(%z) : (tensor<!tf_type.variant<tensor<2xf32>>>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  %k = "tf.TensorListLength"(%y) : (tensor<!tf_type.variant<tensor<2xf32>>>) -> tensor<i32>
  %t = "tf.TensorListStack"(%z, %s) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> tensor<4x2xf32>
  return %g, %k, %t : tensor<2xf32>, tensor<i32>, tensor<4x2xf32>
}
// -----
func.func @main(%x: tensor<3x2xf32>, %s: tensor<1xi32>) {
  %e = "tf.Const"() {value = dense<7> : tensor<1xi32>} : () -> tensor<1xi32>
  %n = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %l = "tf.EmptyTensorList"(%e, %n) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<*xi1>>>
  %w:2 = "tf.While"(%l, %n) {cond = @c, body = @b, is_stateless = false} : (tensor<!tf_type.variant<tensor<*xi1>>>, tensor<i32>) -> (tensor<!tf_type.variant<tensor<*xi1>>>, tensor<i32>)
  %k = "tf.TensorListLength"(%w#0) : (tensor<!tf_type.variant<tensor<*xi1>>>) -> tensor<i32>
  return
}
func.func @c(%l: tensor<!tf_type.variant<tensor<*xi1>>>, %n: tensor<i32>) -> tensor<i32> {
  %k = "tf.TensorListLength"(%l) : (tensor<!tf_type.variant<tensor<*xi1>>>) -> tensor<i32>
  return %k : tensor<i32>
}
func.func @b(%l: tensor<!tf_type.variant<tensor<*xi1>>>, %n: tensor<i32>) -> (tensor<!tf_type.variant<tensor<*xi1>>>, tensor<i32>) {
  return %l, %n : tensor<!tf_type.variant<tensor<*xi1>>>, tensor<i32>
}
