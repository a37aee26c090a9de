// RUN: -tf-stack-ops-decomposition

func.func @main(%i: tensor<i32>, %x: tensor<2xf32>) {
  %n = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %s = "tf.StackV2"(%n) {elem_type = f32} : (tensor<i32>) -> tensor<!tf_type.resource>
  %w:2 = "tf.While"(%s, %n) {cond = @c, body = @b, is_stateless = false} : (tensor<!tf_type.resource>, tensor<i32>) -> (tensor<!tf_type.resource>, tensor<i32>)
  "tf.StackCloseV2"(%w#0) : (tensor<!tf_type.resource>) -> ()
  return
}
func.func @c(%l: tensor<!tf_type.resource>, %n: tensor<i32>) -> tensor<i32> {
  return %n : tensor<i32>
}
func.func @b(%l: tensor<!tf_type.resource>, %n: tensor<i32>) -> (tensor<!tf_type.resource>, tensor<i32>) {
  %x = "tf.Source"() : () -> tensor<f32>
  %p = "tf.StackPushV2"(%l, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> tensor<f32>
  return %l, %n : tensor<!tf_type.resource>, tensor<i32>
}
