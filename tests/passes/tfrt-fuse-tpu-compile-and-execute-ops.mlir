// RUN: -tfrt-fuse-tpu-compile-and-execute-ops

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %status, %program = "tf._TPUCompileMlir"() {metadata = "", mlir_module = "text"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  "tf.TPUCompileSucceededAssert"(%status) : (tensor<!tf_type.string>) -> ()
  %input = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  %y = "tf.TPUExecute"(%input, %program) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
  return %y : tensor<f32>
}
