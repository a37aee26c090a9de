// RUN: -verify-quant-legalization -verify-diagnostics

func.func @main(%x: tensor<2xi16>) {
  %0 = mhlo.abs %x : tensor<2xi16>
  // expected-error @+1 {{contains uq/qint types}}
  %1 = "tf.Cast"(%0) : (tensor<2xi16>) -> tensor<2x!tf_type.qint16>
  return
}
