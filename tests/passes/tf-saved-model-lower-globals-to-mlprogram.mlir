// RUN: -tf-saved-model-lower-globals-to-mlprogram

module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "level", type = tensor<f32>, value = dense<4.0> : tensor<f32>} : () -> ()
  func.func @grow(%h: tensor<!tf_type.resource<tensor<f32>>> {tf_saved_model.bound_input = @level}) attributes {tf_saved_model.exported_names = ["step"]} {
    %x = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%h, %y) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return
  }
}
