// RUN: -tfl-optimize-functional-ops

func.func @main(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %no = arith.constant dense<false> : tensor<i1>
  %unused = "tf.If"(%p, %x) {then_branch = @exp, else_branch = @log, is_stateless = false} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  %0 = "tf.If"(%no, %x) {then_branch = @exp, else_branch = @log, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @exp(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @log(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Log"(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
