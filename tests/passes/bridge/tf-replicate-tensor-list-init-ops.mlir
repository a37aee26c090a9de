// RUN: -tf-replicate-tensor-list-init-ops

func.func @main(%s: tensor<1xi32>, %n: tensor<i32>) {
  %l = "tf.TensorListReserve"(%s, %n) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
  "tf.Use"(%l, %l) : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<!tf_type.variant<tensor<4xf32>>>) -> ()
  return
}
