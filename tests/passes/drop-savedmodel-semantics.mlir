// RUN: -drop-savedmodel-semantics
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {sym_name = "w", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
  func.func @serve(%w: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @w}) -> (tensor<2xf32> {tf_saved_model.index_path = ["y"]})
      attributes {tf_saved_model.exported_names = ["predict", "serve"]} {
    %0 = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
