// RUN: -tf-materialize-passthrough-op -split-input-file -verify-diagnostics

func.func @two_results(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0:2 = "tf.MlirPassthroughOp"(%x) {mlir_module = "func.func @main(%a: tensor<f32>) -> (tensor<f32>, tensor<f32>) { %b = \"tf.Neg\"(%a) : (tensor<f32>) -> tensor<f32> return %b, %a : tensor<f32>, tensor<f32> }"} : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return %0#0, %0#1 : tensor<f32>, tensor<f32>
}

// -----

func.func @no_main() {
  // expected-error @+1 {{expects a main() entry point}}
  "tf.MlirPassthroughOp"() {mlir_module = "func.func private @other()"} : () -> ()
  return
}
