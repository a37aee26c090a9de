// RUN: -quant-lift-hashtable-ops-as-args

module attributes {tf_saved_model.semantics} {
  "tf_saved_model.session_initializer"() <{initializers = [@init]}> : () -> ()
  func.func @init() attributes {tf_saved_model.exported_names = ["init"], tf_saved_model.initializer_type = "init_op"} {
    %0 = "tf.HashTableV2"() <{key_dtype = i64, shared_name = "words", value_dtype = i64}> : () -> tensor<!tf_type.resource>
    %cst = "tf.Const"() <{value = dense<1> : tensor<1xi64>}> : () -> tensor<1xi64>
    "tf.LookupTableImportV2"(%0, %cst, %cst) : (tensor<!tf_type.resource>, tensor<1xi64>, tensor<1xi64>) -> ()
    return
  }
  func.func private @size() -> tensor<i64> {
    %0 = "tf.HashTableV2"() <{key_dtype = i64, shared_name = "words", value_dtype = i64}> : () -> tensor<!tf_type.resource>
    %1 = "tf.LookupTableSizeV2"(%0) : (tensor<!tf_type.resource>) -> tensor<i64>
    return %1 : tensor<i64>
  }
  func.func @main() attributes {tf_saved_model.exported_names = ["main"]} {
    %0 = "tf.PartitionedCall"() <{f = @size}> : () -> tensor<i64>
    return
  }
}
