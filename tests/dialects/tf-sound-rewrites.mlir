// RUN: -canonicalize
// TensorFlow rewrites each of these wrongly. See docs/compatibility.md.

func.func @no_order_holds_with_nan(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xi1> {
  %r0 = "tf.Less"(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %r1 = "tf.LogicalNot"(%r0) : (tensor<2xi1>) -> tensor<2xi1>
  return %r1 : tensor<2xi1>
}

func.func @truncation_stays(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %r0 = "tf.Sqrt"(%b) : (tensor<2xf32>) -> tensor<2xf32>
  %r1 = "tf.TruncateDiv"(%a, %r0) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r1 : tensor<2xf32>
}

func.func @complex_square(%a: tensor<2xcomplex<f32>>, %b: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  %r0 = "tf.Sub"(%a, %b) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %r1 = "tf.Square"(%r0) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  return %r1 : tensor<2xcomplex<f32>>
}

func.func @complex_adjoint(%a: tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>> {
  %r0 = "tf.BatchMatMulV2"(%a, %a) {adj_x = true} : (tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  return %r0 : tensor<2x2xcomplex<f32>>
}

func.func @reciprocal_overflows(%a: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = "tf.Const"() {value = dense<1.0e-40> : tensor<f32>} : () -> tensor<f32>
  %r0 = "tf.RealDiv"(%a, %c1) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return %r0 : tensor<2xf32>
}

func.func @unknown_size_may_be_empty(%a: tensor<?xf32>) -> tensor<i1> {
  %r0 = "tf.ToBool"(%a) : (tensor<?xf32>) -> tensor<i1>
  return %r0 : tensor<i1>
}

func.func @bound_widens(%a: tensor<2xf32>) -> tensor<3x2xf32> {
  %c1 = "tf.Const"() {value = dense<0.0> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %r0 = "tf.Maximum"(%a, %c1) : (tensor<2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return %r0 : tensor<3x2xf32>
}

func.func @zero_is_no_left_identity(%a: tensor<?x1xf32>, %s: tensor<f32>) -> tensor<?x3xf32> {
  %r0 = "tf.Sub"(%s, %a) : (tensor<f32>, tensor<?x1xf32>) -> tensor<?x1xf32>
  %c3 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %r1 = "tf.ConcatV2"(%r0, %r0, %a, %c3) : (tensor<?x1xf32>, tensor<?x1xf32>, tensor<?x1xf32>, tensor<i32>) -> tensor<?x3xf32>
  return %r1 : tensor<?x3xf32>
}

func.func @half_precision_one(%a: tensor<?x1xf16>, %s: tensor<f16>) -> tensor<?x3xf16> {
  %r0 = "tf.Mul"(%a, %s) : (tensor<?x1xf16>, tensor<f16>) -> tensor<?x1xf16>
  %c3 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %r1 = "tf.ConcatV2"(%r0, %r0, %a, %c3) : (tensor<?x1xf16>, tensor<?x1xf16>, tensor<?x1xf16>, tensor<i32>) -> tensor<?x3xf16>
  return %r1 : tensor<?x3xf16>
}

func.func @range_runs_backwards() -> tensor<?xi32> {
  %c0 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %c1 = "tf.Const"() {value = dense<5> : tensor<i32>} : () -> tensor<i32>
  %c2 = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %r0 = "tf.Range"(%c0, %c1, %c2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
  return %r0 : tensor<?xi32>
}

func.func @private_table(%a: tensor<!tf_type.string>) -> tensor<i64> {
  %r0 = "tf.HashTable"() {key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<2x!tf_type.string>
  "tf.InitializeTableFromTextFile"(%r0, %a) {key_index = -2, value_index = -1} : (tensor<2x!tf_type.string>, tensor<!tf_type.string>) -> ()
  %r2 = "tf.LookupTableSize"(%r0) : (tensor<2x!tf_type.string>) -> tensor<i64>
  return %r2 : tensor<i64>
}

func.func private @log_something()

func.func @stateful_case() {
  %first = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  "tf.Case"(%first) {branches = [@log_something], is_stateless = false} : (tensor<i32>) -> ()
  return
}

func.func private @count_visit() attributes {tf.signature.is_stateful}

func.func @stateful_legacy_call() {
  "tf.LegacyCall"() {f = @count_visit} : () -> ()
  return
}
