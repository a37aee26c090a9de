// RUN: -tf-tpu-update-embedding-enqueue-op-inputs

func.func @main(%s: tensor<!tf_type.string>) {
  "tf.EnqueueTPUEmbeddingSparseTensorBatch"(%s) {table_ids = [0], _tpu_embedding_layer = "words"} : (tensor<!tf_type.string>) -> ()
  %y = "tf.RecvTPUEmbeddingActivations"() {config = "c", _tpu_embedding_layer = "words"} : () -> tensor<4xf32>
  "tf.SendTPUEmbeddingGradients"(%y) {config = "c", operandSegmentSizes = array<i32: 1, 0>, _tpu_embedding_layer = "words"} : (tensor<4xf32>) -> ()
  return
}
