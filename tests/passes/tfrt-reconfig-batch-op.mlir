// RUN: -tfrt-reconfig-batch-op='tfrt-min-num-batch-threads=6 tfrt-allowed-batch-sizes=4,8'

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.BatchFunction"(%x) {batch_timeout_micros = 5 : i64, max_batch_size = 8 : i64, num_batch_threads = 1 : i64, f = @batch, operandSegmentSizes = array<i32: 1, 0>} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @batch(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
