// RUN: -tf-embedding-sequencing

func.func @main(%n: tensor<i32>, %x: tensor<4xf32>) {
  %r:2 = "tf.While"(%n, %x) {cond = @more, body = @train, is_stateless = false} : (tensor<i32>, tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>)
  return
}

func.func private @more(%n: tensor<i32>, %x: tensor<4xf32>) -> tensor<i32> {
  return %n : tensor<i32>
}

func.func private @train(%n: tensor<i32>, %x: tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %s = "tf.TPUCompilationResult"() {_tpu_compilation_status = "step"} : () -> tensor<!tf_type.string>
  %a = "tf.Exp"(%x) {_replication_info = "step", _embedding_pipelining = "forward"} : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.Tanh"(%a) {_replication_info = "step"} : (tensor<4xf32>) -> tensor<4xf32>
  %c = "tf.Log"(%b) {_replication_info = "step", _embedding_pipelining = "backward"} : (tensor<4xf32>) -> tensor<4xf32>
  %m = "tf.Invert"(%n) : (tensor<i32>) -> tensor<i32>
  return %m, %x : tensor<i32>, tensor<4xf32>
}
