// RUN: -allow-unregistered-dialect
#inner = [1, 2.5, "three"]
!pair = tuple<i32, tensor<?x0x4xf16>>

"x.numbers"() {bool = true, byte = 200 : i8, unsigned = 200 : ui8, index = -3 : index, hex = 0x10,
  tenth = 0.1 : f32, seventh = 0.7 : f32, tiny = 1.0e-5 : f32, whole = 1234567.0 : f32, half = 0.1 : f16,
  brain = 3.14159 : bf16, third = 0.333333333333333333, nan = 0x7FC00000 : f32, eight = 0.3 : f8E4M3FN} : () -> ()
"x.containers"() {flag, "not an identifier" = #inner, nested = {b = !pair, a = @outer::@"in ner"},
  text = "tab\t quote\" slash\\ \C3\A9", words = array<i32: 1, -2>, none = array<f32>, call = (i1) -> (() -> ())} : () -> ()
"x.constants"() {splat = dense<[7, 7]> : tensor<2xi16>, matrix = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>,
  empty = dense<> : tensor<0x3xi32>, bits = dense<"0x05"> : tensor<3xi1>, nibbles = dense<[-8, 7]> : tensor<2xi4>,
  complex = dense<(1.0, -2.0)> : tensor<complex<f32>>, hex = dense<"0x0000803F00000040"> : tensor<2xf32>,
  strings = dense<["a", ""]> : tensor<2x!tf_type.string>, sparse = sparse<[[0, 1]], [5]> : tensor<2x2xi32>} : () -> ()
"x.dialects"() {opaque = #x.thing<1 -> {a}>, wrapped = !x<"odd">, shape = #tf_type.shape<2x?>,
  map = affine_map<(d0) -> (d0)>, per_tensor = !quant.uniform<i8<-127:127>:f32, 0.5:-1>,
  per_axis = !quant.uniform<u8:f32:1, {0.5:1, 0.25}>, handle = tensor<*x!tf_type.resource<tensor<f32>>>} : () -> ()
"x.properties"() <{kept = 1}> {apart = 2} : () -> ()
