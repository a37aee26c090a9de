// RUN: -lower-to-ifrt-restore-variable

func.func @restore(%prefix: tensor<!tf_type.string>, %names: tensor<1x!tf_type.string>, %slices: tensor<1x!tf_type.string>) {
  %saved = "tf.RestoreV2"(%prefix, %names, %slices) : (tensor<!tf_type.string>, tensor<1x!tf_type.string>, tensor<1x!tf_type.string>) -> tensor<f64>
  %x = "tf.Cast"(%saved) {Truncate = true} : (tensor<f64>) -> tensor<f32>
  %h = "tf.VarHandleOp"() {container = "", shared_name = "w"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  "tf.AssignVariableOp"(%h, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
