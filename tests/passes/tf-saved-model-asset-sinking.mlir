// RUN: -tf-saved-model-asset-sinking=saved-model-dir=model
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.asset"() {filename = "assets/words.txt", sym_name = "words"} : () -> ()
  "tf_saved_model.session_initializer"() {initializers = [@init]} : () -> ()
  func.func @init(%file: tensor<!tf_type.string> {tf_saved_model.bound_input = @words}) attributes {tf_saved_model.exported_names = ["init"]} {
    %table = "tf.HashTableV2"() {key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
    "tf.InitializeTableFromTextFileV2"(%table, %file) {key_index = -2, value_index = -1} : (tensor<!tf_type.resource>, tensor<!tf_type.string>) -> ()
    return
  }
}
