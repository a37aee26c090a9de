// RUN: -tf-device-cluster-outlining

func.func @f(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.cluster"() ({
    %2 = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
    tf_device.return %2 : tensor<f32>
  }) {note = 1 : i64} : () -> tensor<f32>
  %1 = "tf_device.cluster"() ({
    %2 = "tf.Sub"(%0, %arg0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tf_device.return %2 : tensor<f32>
  }) {_cluster_outlined_function_name = "second"} : () -> tensor<f32>
  return %1 : tensor<f32>
}
