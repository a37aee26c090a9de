// RUN: -tf-mlrt-async-while

// The write would be seen by the next round, so the second loop stays.
func.func @main(%i: tensor<i32>, %x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
  %a:3 = "tf.While"(%i, %x, %h) {cond = @cond, body = @reads, is_stateless = false} : (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>)
  %b:3 = "tf.While"(%i, %x, %h) {cond = @cond, body = @writes, is_stateless = false} : (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>)
  return %a#1, %b#1 : tensor<f32>, tensor<f32>
}
func.func private @cond(%i: tensor<i32>, %x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<i1> {
  %more = "tf.Cast"(%i) : (tensor<i32>) -> tensor<i1>
  return %more : tensor<i1>
}
func.func private @reads(%i: tensor<i32>, %x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>) {
  %next = "tf.Invert"(%i) : (tensor<i32>) -> tensor<i32>
  %w = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %y = "tf.Mul"(%x, %w) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %next, %y, %h : tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>
}
func.func private @writes(%i: tensor<i32>, %x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>) {
  %next = "tf.Invert"(%i) : (tensor<i32>) -> tensor<i32>
  %y = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return %next, %y, %h : tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>
}
