// RUN: -tf-saved-model-convert-session-initializer-to-function
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.session_initializer"() {initializers = [@init]} : () -> ()
  func.func @init() attributes {tf_saved_model.exported_names = ["init"]} {
    %v = "tf.VarHandleOp"() {shared_name = "dense/bias"} : () -> tensor<!tf_type.resource<tensor<50xf32>>>
    %zeros = "tf.Const"() {value = dense<0.0> : tensor<50xf32>} : () -> tensor<50xf32>
    "tf.AssignVariableOp"(%v, %zeros) : (tensor<!tf_type.resource<tensor<50xf32>>>, tensor<50xf32>) -> ()
    return
  }
  func.func @serve() -> (tensor<50xf32> {tf_saved_model.index_path = []}) attributes {tf_saved_model.exported_names = ["serve"]} {
    %v = "tf.VarHandleOp"() {shared_name = "dense/bias"} : () -> tensor<!tf_type.resource<tensor<50xf32>>>
    %0 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<50xf32>>>) -> tensor<50xf32>
    return %0 : tensor<50xf32>
  }
}
