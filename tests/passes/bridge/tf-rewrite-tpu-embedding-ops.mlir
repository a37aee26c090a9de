// RUN: -tf-rewrite-tpu-embedding-ops

func.func @main() {
  %y = "tf.RecvTPUEmbeddingActivations"() {config = "c"} : () -> tensor<4xf32>
  "tf.SendTPUEmbeddingGradients"(%y) {config = "c", operandSegmentSizes = array<i32: 1, 0>} : (tensor<4xf32>) -> ()
  return
}
