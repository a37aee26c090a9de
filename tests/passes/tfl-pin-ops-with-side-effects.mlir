// RUN: -tfl-pin-ops-with-side-effects

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %v = "tfl.var_handle"() {container = "", shared_name = "v"} : () -> tensor<!tf_type.resource>
  %0 = "tfl.exp"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  "tfl.assign_variable"(%v, %0) : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
  %1 = "tfl.read_variable"(%v) : (tensor<!tf_type.resource>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
