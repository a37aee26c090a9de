// RUN: -unfreeze-mutable-global-tensors

module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "steps", type = tensor<i32>, value = dense<3> : tensor<i32>} : () -> ()
  func.func @read(%steps: tensor<!tf_type.resource<tensor<i32>>> {tf_saved_model.bound_input = @steps}) -> (tensor<i32> {tf_saved_model.index_path = []}) attributes {tf_saved_model.exported_names = ["read"]} {
    %value = "tf.ReadVariableOp"(%steps) : (tensor<!tf_type.resource<tensor<i32>>>) -> tensor<i32>
    return %value : tensor<i32>
  }
}
