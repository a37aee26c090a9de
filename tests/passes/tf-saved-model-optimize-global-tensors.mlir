// RUN: -tf-saved-model-optimize-global-tensors
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "read", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "written", type = tensor<2xf32>, value = dense<2.0> : tensor<2xf32>} : () -> ()
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "unused", type = tensor<2xf32>, value = dense<3.0> : tensor<2xf32>} : () -> ()
  func.func @serve(%a: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @read}, %b: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @written},
      %c: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @unused}) attributes {tf_saved_model.exported_names = ["serve"]} {
    "tf.StatefulPartitionedCall"(%a, %b) {config = "", config_proto = "", executor_type = "", f = @copy} : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<!tf_type.resource<tensor<2xf32>>>) -> ()
    return
  }
  func.func private @copy(%from: tensor<!tf_type.resource<tensor<2xf32>>>, %to: tensor<!tf_type.resource<tensor<2xf32>>>) {
    %0 = "tf.ReadVariableOp"(%from) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    "tf.AssignVariableOp"(%to, %0) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    return
  }
}
