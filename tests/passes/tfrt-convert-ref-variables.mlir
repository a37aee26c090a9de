// RUN: -tfrt-convert-ref-variables

func.func @add_then_double(%x: tensor<f32>) -> tensor<f32> {
  %v = "tf.VariableV2"() {container = "", shape = #tf_type.shape<>, shared_name = "total"} : () -> tensor<!tf_type.f32ref>
  %again = "tf.AssignAdd"(%v, %x) : (tensor<!tf_type.f32ref>, tensor<f32>) -> tensor<!tf_type.f32ref>
  %y = "tf.AddV2"(%again, %again) : (tensor<!tf_type.f32ref>, tensor<!tf_type.f32ref>) -> tensor<f32>
  return %y : tensor<f32>
}
