// RUN: -tf-replicated-clustering-bridge-v2

module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0"]} {
  func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %r:2 = tf_executor.graph {
      %m = tf_executor.island wraps "tf.TPUReplicateMetadata"() {_tpu_replicate = "step", num_replicas = 2, allow_soft_placement = true, num_cores_per_replica = 1, topology = "", device_assignment = [], step_marker_location = "", use_spmd_for_xla_partitioning = false} : () -> ()
      %i:2 = tf_executor.island wraps "tf.TPUReplicatedInput"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      %t:2 = tf_executor.island(%m) wraps "tf.Tanh"(%i#0) {_tpu_replicate = "step"} : (tensor<4xf32>) -> tensor<4xf32>
      %h:2 = tf_executor.island wraps "tf.OnlyOnHost"(%t#0) {_tpu_replicate = "step"} : (tensor<4xf32>) -> tensor<4xf32>
      %e:2 = tf_executor.island wraps "tf.Exp"(%h#0) {_tpu_replicate = "step"} : (tensor<4xf32>) -> tensor<4xf32>
      %o:3 = tf_executor.island wraps "tf.TPUReplicatedOutput"(%e#0) : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
      tf_executor.fetch %o#0, %o#1 : tensor<4xf32>, tensor<4xf32>
    }
    return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
  }
}
