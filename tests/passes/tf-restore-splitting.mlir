// RUN: -tf-restore-splitting -tf-restore-pruning -tf-restore-merging -canonicalize

func.func @restore(%prefix: tensor<!tf_type.string>) -> (tensor<f32>, tensor<i32>) {
  %names = "tf.Const"() {value = dense<["kernel", "momentum", "step"]> : tensor<3x!tf_type.string>} : () -> tensor<3x!tf_type.string>
  %slices = "tf.Const"() {value = dense<""> : tensor<3x!tf_type.string>} : () -> tensor<3x!tf_type.string>
  %r:3 = "tf.RestoreV2"(%prefix, %names, %slices) : (tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>) -> (tensor<f32>, tensor<f32>, tensor<i32>)
  return %r#0, %r#2 : tensor<f32>, tensor<i32>
}
