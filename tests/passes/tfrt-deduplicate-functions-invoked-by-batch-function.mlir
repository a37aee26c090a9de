// RUN: -tfrt-deduplicate-functions-invoked-by-batch-function

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.BatchFunction"(%x) {batch_timeout_micros = 5 : i64, max_batch_size = 8 : i64, num_batch_threads = 1 : i64, f = @first, shared_name = "q", operandSegmentSizes = array<i32: 1, 0>} : (tensor<f32>) -> tensor<f32>
  %z = "tf.BatchFunction"(%y) {batch_timeout_micros = 5 : i64, max_batch_size = 8 : i64, num_batch_threads = 1 : i64, f = @second, shared_name = "q", operandSegmentSizes = array<i32: 1, 0>} : (tensor<f32>) -> tensor<f32>
  return %z : tensor<f32>
}
func.func private @first(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @second(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
