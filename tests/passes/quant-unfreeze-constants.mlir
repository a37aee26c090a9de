// RUN: -quant-unfreeze-constants=size_threshold_in_bytes=4 -quant-insert-save-op -quant-insert-restore-op -quant-remove-var-init-by-const

module attributes {tf_saved_model.semantics} {
  func.func private @f() -> tensor<2xf32> {
    %cst = "tf.Const"() <{value = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>}> : () -> tensor<2xf32>
    %cst_0 = "tf.Const"() <{value = dense<3.000000e+00> : tensor<f32>}> : () -> tensor<f32>
    %0 = "tf.Mul"(%cst, %cst_0) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
