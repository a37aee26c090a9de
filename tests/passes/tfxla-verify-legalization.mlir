// RUN: -tfxla-verify-legalization -verify-diagnostics -split-input-file

func.func @left(%x: tensor<2xf32>) {
  %0 = mhlo.abs %x : tensor<2xf32>
  // expected-error @+1 {{Could not legalize op: chlo.erf}}
  %1 = chlo.erf %0 : tensor<2xf32> -> tensor<2xf32>
  "tf.XlaSendToHost"(%1) {key = "later"} : (tensor<2xf32>) -> ()
  return
}

// -----

func.func @open(%size: tensor<1xi32>) {
  // expected-error @+1 {{must have compile-time constant}}
  %0 = "mhlo.dynamic_iota"(%size) <{iota_dimension = 0 : i64}> : (tensor<1xi32>) -> tensor<?xi32>
  return
}
