// RUN: -tf-device-constant-sinking

func.func @f() -> (tensor<f32>, tensor<f32>) {
  %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32>
  %cst_0 = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> : () -> tensor<f32>
  %0 = "tf_device.cluster"() ({
    %1 = "tf.Sub"(%cst, %cst_0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tf_device.return %1 : tensor<f32>
  }) : () -> tensor<f32>
  return %0, %cst_0 : tensor<f32>, tensor<f32>
}
