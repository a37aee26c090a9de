// RUN: -tf-tpu-cleanup-cluster-attributes

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.cluster"() ({
    %1 = "tf.Neg"(%arg0) {_class = ["loc:@v"], _replication_info = "c", _xla_compile_device_type = "TPU", device = "/device:TPU:0"} : (tensor<f32>) -> tensor<f32>
    %2 = "tf.Abs"(%1) {device = "/device:TPU_REPLICATED_CORE:1"} : (tensor<f32>) -> tensor<f32>
    tf_device.return %2 : tensor<f32>
  }) {_replication_info = "c", _xla_compile_device_type = "TPU"} : () -> tensor<f32>
  return %0 : tensor<f32>
}
