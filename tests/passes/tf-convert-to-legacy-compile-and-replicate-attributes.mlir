// RUN: -tf-convert-to-legacy-compile-and-replicate-attributes

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
