// RUN: -canonicalize

func.func @sub_of_negation(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %r0 = "tf.Neg"(%b) : (tensor<2xf32>) -> tensor<2xf32>
  %r1 = "tf.Add"(%a, %r0) {device = "/CPU:0", _kept = 1, dropped = 2} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r1 : tensor<2xf32>
}

func.func @divisions(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %r0 = "tf.Sqrt"(%b) : (tensor<2xf32>) -> tensor<2xf32>
  %r1 = "tf.RealDiv"(%a, %r0) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %c4 = "tf.Const"() {value = dense<[2.0,8.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %r2 = "tf.RealDiv"(%r1, %c4) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %r3 = "tf.DivNoNan"(%r2, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r3 : tensor<2xf32>
}

func.func @logarithms(%a: tensor<4xf32>) -> tensor<4xf32> {
  %r0 = "tf.Softmax"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %r1 = "tf.Log"(%r0) : (tensor<4xf32>) -> tensor<4xf32>
  %c3 = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %r2 = "tf.AddV2"(%c3, %r1) : (tensor<f32>, tensor<4xf32>) -> tensor<4xf32>
  %r3 = "tf.Log"(%r2) : (tensor<4xf32>) -> tensor<4xf32>
  return %r3 : tensor<4xf32>
}

func.func @clamps(%a: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = "tf.Const"() {value = dense<6.0> : tensor<f32>} : () -> tensor<f32>
  %r0 = "tf.Minimum"(%a, %c1) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %c3 = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %r1 = "tf.Maximum"(%r0, %c3) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return %r1 : tensor<4xf32>
}

func.func @neutral_elements(%a: tensor<?xf32>) -> tensor<?xf32> {
  %c1 = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %r0 = "tf.Mul"(%a, %c1) : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  %c3 = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %r1 = "tf.Sub"(%r0, %c3) : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  %c5 = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %r2 = "tf.Pow"(%r1, %c5) : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  %c7 = "tf.Const"() {value = dense<0.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %r3 = "tf.AddV2"(%r2, %c7) : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %r3 : tensor<?xf32>
}

func.func @negated_integer_order(%a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi1> {
  %r0 = "tf.Less"(%a, %b) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  %r1 = "tf.LogicalNot"(%r0) : (tensor<2xi1>) -> tensor<2xi1>
  return %r1 : tensor<2xi1>
}

func.func @newer_versions(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %i: tensor<5xi32>) -> tensor<5x8xf32> {
  %r0 = "tf.BatchMatMul"(%a, %b) : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %r1 = "tf.Gather"(%r0, %i) : (tensor<2x4xf32>, tensor<5xi32>) -> tensor<5x4xf32>
  %c5 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %r2 = "tf.Concat"(%c5, %r1, %r1) : (tensor<i32>, tensor<5x4xf32>, tensor<5x4xf32>) -> tensor<5x8xf32>
  return %r2 : tensor<5x8xf32>
}

func.func @known_sizes(%a: tensor<?x5x7xf32>) -> (tensor<2xi32>, tensor<i32>) {
  %r0 = "tf.Shape"(%a) : (tensor<?x5x7xf32>) -> tensor<3xi32>
  %c2 = "tf.Const"() {value = dense<-1> : tensor<1xi32>} : () -> tensor<1xi32>
  %c3 = "tf.Const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %c4 = "tf.Const"() {value = dense<-1> : tensor<1xi32>} : () -> tensor<1xi32>
  %r1 = "tf.StridedSlice"(%r0, %c2, %c3, %c4) : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %r2 = "tf.Rank"(%a) : (tensor<?x5x7xf32>) -> tensor<i32>
  return %r1, %r2 : tensor<2xi32>, tensor<i32>
}

func.func @transposes_cancel(%a: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %c1 = "tf.Const"() {value = dense<[1,2,0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %r0 = "tf.Transpose"(%a, %c1) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %c3 = "tf.Const"() {value = dense<[2,0,1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %r1 = "tf.Transpose"(%r0, %c3) : (tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  return %r1 : tensor<2x3x4xf32>
}

func.func @tile_is_broadcast(%a: tensor<3x1xf32>, %b: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %c2 = "tf.Const"() {value = dense<[1,4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %r0 = "tf.Tile"(%a, %c2) : (tensor<3x1xf32>, tensor<2xi32>) -> tensor<3x4xf32>
  %r1 = "tf.Sub"(%b, %r0) : (tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r1 : tensor<3x4xf32>
}

func.func @product_out_of_concat(%a: tensor<?x1xf32>, %b: tensor<?x1xf32>, %s: tensor<f32>, %t: tensor<f32>) -> tensor<?x3xf32> {
  %r0 = "tf.Mul"(%a, %s) : (tensor<?x1xf32>, tensor<f32>) -> tensor<?x1xf32>
  %r1 = "tf.Mul"(%b, %t) : (tensor<?x1xf32>, tensor<f32>) -> tensor<?x1xf32>
  %c6 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %r2 = "tf.ConcatV2"(%r0, %b, %r1, %c6) : (tensor<?x1xf32>, tensor<?x1xf32>, tensor<?x1xf32>, tensor<i32>) -> tensor<?x3xf32>
  return %r2 : tensor<?x3xf32>
}

func.func @made_constants() -> (tensor<3xi32>, tensor<2x2xf32>, tensor<1xi32>, tensor<1xi32>) {
  %c0 = "tf.Const"() {value = dense<7> : tensor<i32>} : () -> tensor<i32>
  %c1 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %c2 = "tf.Const"() {value = dense<-3> : tensor<i32>} : () -> tensor<i32>
  %r0 = "tf.Range"(%c0, %c1, %c2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
  %c4 = "tf.Const"() {value = dense<[2,2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %c5 = "tf.Const"() {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
  %r1 = "tf.Fill"(%c4, %c5) : (tensor<2xi32>, tensor<f32>) -> tensor<2x2xf32>
  %c7 = "tf.Const"() {value = dense<[5,1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %c8 = "tf.Const"() {value = dense<[3]> : tensor<1xi32>} : () -> tensor<1xi32>
  %r2, %r2b = "tf.BroadcastGradientArgs"(%c7, %c8) : (tensor<2xi32>, tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>)
  return %r0, %r1, %r2, %r2b : tensor<3xi32>, tensor<2x2xf32>, tensor<1xi32>, tensor<1xi32>
}

func.func private @step(tensor<f32>) -> tensor<f32>

func.func @known_branch(%a: tensor<f32>) -> tensor<f32> {
  %no = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %0 = "tf.If"(%no, %a) {then_branch = @step, else_branch = @step, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  %1 = "tf.IfRegion"(%no) ({
    "tf.Yield"(%a) : (tensor<f32>) -> ()
  }, {
    %exp = "tf.Exp"(%0) : (tensor<f32>) -> tensor<f32>
    "tf.Yield"(%exp) : (tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> tensor<f32>
  return %1 : tensor<f32>
}

func.func @loop_invariant(%a: tensor<f32>, %limit: tensor<f32>) -> tensor<f32> {
  %0:2 = "tf.WhileRegion"(%a, %limit) ({
  ^bb0(%x: tensor<f32>, %end: tensor<f32>):
    %more = "tf.Less"(%x, %end) : (tensor<f32>, tensor<f32>) -> tensor<i1>
    "tf.Yield"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%x: tensor<f32>, %end: tensor<f32>):
    %next = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    "tf.Yield"(%next, %end) : (tensor<f32>, tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return %0#0 : tensor<f32>
}
