// RUN: -tf-readonly-references-to-resources -split-input-file -verify-diagnostics

func.func @read() -> tensor<2xf32> {
  %unused = "tf.VariableV2"() {container = "", device = "", shape = #tf_type.shape<>, shared_name = "u"} : () -> tensor<!tf_type.f32ref>
  %0 = "tf.VariableV2"() {container = "", device = "", _class = ["loc:@bias"], shape = #tf_type.shape<2>, shared_name = ""} : () -> tensor<2x!tf_type.f32ref>
  %1 = "tf.Identity"(%0) : (tensor<2x!tf_type.f32ref>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

func.func @written(%x: tensor<2xf32>) {
  // expected-error @below {{expects all users to be 'tf.Identity', but got user tf.Assign}}
  %0 = "tf.VariableV2"() {container = "", device = "", shape = #tf_type.shape<2>, shared_name = "bias"} : () -> tensor<2x!tf_type.f32ref>
  %1 = "tf.Assign"(%0, %x) : (tensor<2x!tf_type.f32ref>, tensor<2xf32>) -> tensor<2x!tf_type.f32ref>
  return
}
