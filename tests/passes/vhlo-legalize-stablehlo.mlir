// RUN: -vhlo-legalize-stablehlo -reconcile-unrealized-casts
func.func private @body(tensor<2xf32>) -> tensor<2xf32>
func.func @main(%x: tensor<2xf32>, %zero: tensor<f32>) -> tensor<f32> {
  %0 = "vhlo.composite_v1"(%x) <{composite_attributes = #vhlo.dict_v1<{#vhlo.string_v1<"rate"> = #vhlo.float_v1<0.5 : !vhlo.f32_v1>}>, decomposition = #vhlo.string_v1<"body">, name = #vhlo.string_v1<"my.op">, version = #vhlo.integer_v1<0 : i64>}> : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "vhlo.reduce_v1"(%0, %zero) <{dimensions = #vhlo.tensor_v1<dense<0> : tensor<1xi64>>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %2 = "vhlo.add_v1"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "vhlo.return_v1"(%2) : (tensor<f32>) -> ()
  }) : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
