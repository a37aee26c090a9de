// RUN: -tfl-legalize-hashtables-tf

func.func @names_of_each_length() -> (tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>) {
  %t2 = "tf.HashTableV2"() {shared_name = "vo", key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
  %n2 = "tf.LookupTableSizeV2"(%t2) : (tensor<!tf_type.resource>) -> tensor<i64>
  %t6 = "tf.HashTableV2"() {shared_name = "vocabu", key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
  %n6 = "tf.LookupTableSizeV2"(%t6) : (tensor<!tf_type.resource>) -> tensor<i64>
  %t13 = "tf.HashTableV2"() {shared_name = "vocabulary_of", key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
  %n13 = "tf.LookupTableSizeV2"(%t13) : (tensor<!tf_type.resource>) -> tensor<i64>
  %t27 = "tf.HashTableV2"() {shared_name = "vocabulary_of_a_text_model_", key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
  %n27 = "tf.LookupTableSizeV2"(%t27) : (tensor<!tf_type.resource>) -> tensor<i64>
  %t50 = "tf.HashTableV2"() {shared_name = "vocabulary_of_a_text_model_vocabulary_of_a_text_mo", key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
  %n50 = "tf.LookupTableSizeV2"(%t50) : (tensor<!tf_type.resource>) -> tensor<i64>
  return %n2, %n6, %n13, %n27, %n50 : tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>
}
