// RUN: -tf-device-launch-outlining -tf-device-convert-launch-func-to-tf-call

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.launch"() <{device = "gpu"}> ({
    %1 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
    tf_device.return %1 : tensor<f32>
  }) : () -> tensor<f32>
  return %0 : tensor<f32>
}
