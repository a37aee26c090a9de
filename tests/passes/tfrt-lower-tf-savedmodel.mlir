// RUN: -tfrt-lower-tf-savedmodel=hoist-invariant-ops=true

module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() <{sym_name = "weight", type = tensor<f32>, value = dense<2.000000e+00> : tensor<f32>}> : () -> ()
  "tf_saved_model.global_tensor"() <{is_mutable, sym_name = "total", type = tensor<f32>, value = dense<0.000000e+00> : tensor<f32>}> : () -> ()
  func.func @f(%arg0: tensor<f32> {tf_saved_model.index_path = ["x"]}, %arg1: tensor<!tf_type.resource<tensor<f32>>> {tf_saved_model.bound_input = @weight}, %arg2: tensor<!tf_type.resource<tensor<f32>>> {tf_saved_model.bound_input = @total}) -> (tensor<f32> {tf_saved_model.index_path = ["y"]}) attributes {tf_saved_model.exported_names = ["serve"]} {
    %0 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf.Exp"(%0) : (tensor<f32>) -> tensor<f32>
    %2 = "tf.Mul"(%1, %arg0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.AssignAddVariableOp"(%arg2, %2) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %3 = "tf.ReadVariableOp"(%arg2) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    return %3 : tensor<f32>
  }
}
