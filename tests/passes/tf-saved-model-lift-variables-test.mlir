// RUN: -tf-saved-model-lift-variables-test
module attributes {tf_saved_model.semantics, tf_saved_model.under_construction} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "w", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
  func.func @f(%a: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @w}, %b: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @w},
      %named: tensor<!tf_type.resource> {tf.resource_name = "dense/bias"}) attributes {tf_saved_model.exported_names = ["f"]} {
    %0 = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    "tf.AssignVariableOp"(%b, %0) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    return
  }
}
