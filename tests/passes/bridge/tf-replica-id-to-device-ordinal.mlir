// RUN: -tf-replica-id-to-device-ordinal

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%s: tensor<!tf_type.string>) {
    "tf.EnqueueTPUEmbeddingSparseTensorBatch"(%s) {table_ids = [0], _xla_replica_id = 3} : (tensor<!tf_type.string>) -> ()
    return
  }
}
