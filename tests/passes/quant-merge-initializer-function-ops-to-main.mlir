// RUN: -quant-merge-initializer-function-ops-to-main -quant-merge-save-function-ops-to-main -quant-merge-duplicate-resource-ops

module attributes {tf_saved_model.semantics} {
  "tf_saved_model.session_initializer"() <{initializers = [@init]}> : () -> ()
  func.func @init(%arg0: tensor<!tf_type.string> {tf_saved_model.index_path = ["__tf_file_prefix"]}) attributes {tf_saved_model.exported_names = ["init"], tf_saved_model.initializer_type = "restore_op"} {
    tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.VarHandleOp"() <{container = "", shared_name = "v"}> : () -> tensor<!tf_type.resource<tensor<f32>>>
      %control_0 = tf_executor.island wraps "tf.Load"(%outputs, %arg0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.string>) -> ()
      tf_executor.fetch %control_0 : !tf_executor.control
    }
    return
  }
  func.func private @tf_quant__save(%arg0: tensor<!tf_type.string>) {
    tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.VarHandleOp"() <{container = "", shared_name = "v"}> : () -> tensor<!tf_type.resource<tensor<f32>>>
      %control_0 = tf_executor.island wraps "tf.Store"(%outputs, %arg0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.string>) -> ()
      tf_executor.fetch %control_0 : !tf_executor.control
    }
    return
  }
  func.func @main() attributes {tf.entry_function = {inputs = "", outputs = ""}, tf_saved_model.exported_names = ["main"]} {
    tf_executor.graph {
      tf_executor.fetch
    }
    return
  }
}
