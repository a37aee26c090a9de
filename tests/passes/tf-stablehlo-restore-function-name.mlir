// RUN: -tf-stablehlo-restore-function-name
func.func @caller(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.XlaCallModule"(%x) {Sout = [#tf_type.shape<2>], _entry_function = @main_0, _original_entry_function = "magnitude", module = "", version = 9 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func private @main_0(%x: tensor<2xf32>) -> tensor<2xf32> attributes {_from_xla_call_module} {
  %0 = stablehlo.abs %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}
