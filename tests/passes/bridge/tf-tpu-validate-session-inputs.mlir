// RUN: -tf-tpu-validate-session-inputs -verify-diagnostics

func.func @main(%x: tensor<4xf32>) {
  tf_executor.graph {
    // expected-warning @+1 {{is v1 control flow op}}
    %y:2 = tf_executor.Exit %x : tensor<4xf32>
    tf_executor.fetch
  }
  return
}
