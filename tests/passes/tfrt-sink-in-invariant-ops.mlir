// RUN: -tfrt-sink-in-invariant-ops

// The batched constant stays an argument.
func.func @main() -> tensor<2xf32> {
  %c = "tf.Const"() {value = dense<2.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %h = "tf.VarHandleOp"() {container = "", shared_name = "w"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %y = "tf.BatchFunction"(%c, %h) {batch_timeout_micros = 5 : i64, max_batch_size = 8 : i64, num_batch_threads = 1 : i64, f = @scale, operandSegmentSizes = array<i32: 1, 1>} : (tensor<2xf32>, tensor<!tf_type.resource<tensor<f32>>>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
func.func private @scale(%x: tensor<2xf32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<2xf32> {
  %w = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %y = "tf.Mul"(%x, %w) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
