// RUN: -tf-verify-for-export -verify-diagnostics
func.func @f() {
  tf_executor.graph {
    // expected-error@+1 {{tf_executor.island must perfectly wrap a single op}}
    %c = tf_executor.island {
      "tf.NoOp"() : () -> ()
      "tf.NoOp"() : () -> ()
      tf_executor.yield
    }
    tf_executor.fetch
  }
  return
}
