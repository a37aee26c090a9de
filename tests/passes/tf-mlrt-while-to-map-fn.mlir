// RUN: -tf-mlrt-while-to-map-fn

!list = tensor<!tf_type.variant<tensor<i32>>>

// The limit decides the number of rounds, not the list's size. A loop that starts at 1 is no map.
func.func @main(%size: tensor<i32>) -> (tensor<i32>, !list, !list) {
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %new = "tf.TensorListReserve"(%zero, %size) : (tensor<i32>, tensor<i32>) -> !list
  %a:2 = "tf.While"(%zero, %new) {cond = @below_five, body = @square, is_stateless = true} : (tensor<i32>, !list) -> (tensor<i32>, !list)
  %b:2 = "tf.While"(%one, %new) {cond = @below_five, body = @square, is_stateless = true} : (tensor<i32>, !list) -> (tensor<i32>, !list)
  return %a#0, %a#1, %b#1 : tensor<i32>, !list, !list
}
func.func private @below_five(%i: tensor<i32>, %list: !list) -> tensor<i1> {
  %five = "tf.Const"() {value = dense<5> : tensor<i32>} : () -> tensor<i32>
  %more = "tf.Less"(%i, %five) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %more : tensor<i1>
}
func.func private @square(%i: tensor<i32>, %list: !list) -> (tensor<i32>, !list) {
  %item = "tf.Square"(%i) : (tensor<i32>) -> tensor<i32>
  %filled = "tf.TensorListSetItem"(%list, %i, %item) : (!list, tensor<i32>, tensor<i32>) -> !list
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %next = "tf.AddV2"(%one, %i) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %next, %filled : tensor<i32>, !list
}
