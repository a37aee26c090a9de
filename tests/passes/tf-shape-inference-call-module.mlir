// RUN: -tf-xla-call-module-serialization -tf-shape-inference -symbol-dce -tf-xla-call-module-deserialization
module attributes {tf.versions = {producer = 1700 : i32}} {
  func.func @rows_become_one(%x: tensor<5x3xf32>) -> tensor<?xf32> {
    %0 = "tf.XlaCallModule"(%x) {Sout = [#tf_type.shape<?>], _entry_function = @entry, _stablehlo_module_attrs = {jax.uses_shape_polymorphism = true}, _stablehlo_version = "1.1.0", module = "", platforms = ["CPU"], version = 9 : i64} : (tensor<5x3xf32>) -> tensor<?xf32>
    return %0 : tensor<?xf32>
  }
  func.func private @entry(%x: tensor<?x3xf32>) -> tensor<?xf32> attributes {_from_xla_call_module} {
    %rows = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>
    %0 = call @flatten(%rows, %x) : (tensor<i32>, tensor<?x3xf32>) -> tensor<?xf32>
    return %0 : tensor<?xf32>
  }
  func.func private @flatten(%rows: tensor<i32> {jax.global_constant = "b"}, %x: tensor<?x3xf32>) -> tensor<?xf32> attributes {_from_xla_call_module} {
    %three = stablehlo.constant dense<3> : tensor<i32>
    %0 = stablehlo.multiply %rows, %three : tensor<i32>
    %1 = stablehlo.reshape %0 : (tensor<i32>) -> tensor<1xi32>
    %2 = stablehlo.dynamic_reshape %x, %1 : (tensor<?x3xf32>, tensor<1xi32>) -> tensor<?xf32>
    return %2 : tensor<?xf32>
  }
}
