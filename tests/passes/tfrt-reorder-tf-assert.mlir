// RUN: -tfrt-reorder-tf-assert

func.func @stops_at_a_write(%p: tensor<i1>, %h: tensor<!tf_type.resource<tensor<f32>>>) {
  "tf.Assert"(%p, %p) : (tensor<i1>, tensor<i1>) -> ()
  %x = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
