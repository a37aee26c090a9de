// RUN: -tf-canonicalize-compile-and-replicate-attributes

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Neg"(%arg0) {_tpu_replicate = "c"} : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Abs"(%0) {_XlaMustCompile = true, device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
