// Ops with longer lowerings to HLO, one to a function.

func.func @erf(%a0: tensor<50xf32>) -> (tensor<50xf32>) {
  %r = "tf.Erf"(%a0) : (tensor<50xf32>) -> (tensor<50xf32>)
  func.return %r : tensor<50xf32>
}

func.func @erfc(%a0: tensor<50xf32>) -> (tensor<50xf32>) {
  %r = "tf.Erfc"(%a0) : (tensor<50xf32>) -> (tensor<50xf32>)
  func.return %r : tensor<50xf32>
}

func.func @lgamma(%a0: tensor<50xf32>) -> (tensor<50xf32>) {
  %r = "tf.Lgamma"(%a0) : (tensor<50xf32>) -> (tensor<50xf32>)
  func.return %r : tensor<50xf32>
}

func.func @asinh(%a0: tensor<50xf32>) -> (tensor<50xf32>) {
  %r = "tf.Asinh"(%a0) : (tensor<50xf32>) -> (tensor<50xf32>)
  func.return %r : tensor<50xf32>
}

func.func @sinh(%a0: tensor<50xf32>) -> (tensor<50xf32>) {
  %r = "tf.Sinh"(%a0) : (tensor<50xf32>) -> (tensor<50xf32>)
  func.return %r : tensor<50xf32>
}

func.func @softplus(%a0: tensor<50xf32>) -> (tensor<50xf32>) {
  %r = "tf.Softplus"(%a0) : (tensor<50xf32>) -> (tensor<50xf32>)
  func.return %r : tensor<50xf32>
}

func.func @erf_f64(%a0: tensor<50xf64>) -> (tensor<50xf64>) {
  %r = "tf.Erf"(%a0) : (tensor<50xf64>) -> (tensor<50xf64>)
  func.return %r : tensor<50xf64>
}

func.func @erfc_f64(%a0: tensor<50xf64>) -> (tensor<50xf64>) {
  %r = "tf.Erfc"(%a0) : (tensor<50xf64>) -> (tensor<50xf64>)
  func.return %r : tensor<50xf64>
}

func.func @lgamma_f64(%a0: tensor<50xf64>) -> (tensor<50xf64>) {
  %r = "tf.Lgamma"(%a0) : (tensor<50xf64>) -> (tensor<50xf64>)
  func.return %r : tensor<50xf64>
}

func.func @asinh_f64(%a0: tensor<50xf64>) -> (tensor<50xf64>) {
  %r = "tf.Asinh"(%a0) : (tensor<50xf64>) -> (tensor<50xf64>)
  func.return %r : tensor<50xf64>
}

func.func @sinh_f64(%a0: tensor<50xf64>) -> (tensor<50xf64>) {
  %r = "tf.Sinh"(%a0) : (tensor<50xf64>) -> (tensor<50xf64>)
  func.return %r : tensor<50xf64>
}

func.func @softplus_f64(%a0: tensor<50xf64>) -> (tensor<50xf64>) {
  %r = "tf.Softplus"(%a0) : (tensor<50xf64>) -> (tensor<50xf64>)
  func.return %r : tensor<50xf64>
}

func.func @non_max_suppression_v4(%a0: tensor<30x4xf32>, %a1: tensor<30xf32>) -> (tensor<40xi32>, tensor<i32>) {
  %c2 = "tf.Const"() {value = dense<40> : tensor<i32>} : () -> tensor<i32>
  %c3 = "tf.Const"() {value = dense<0.2> : tensor<f32>} : () -> tensor<f32>
  %c4 = "tf.Const"() {value = dense<-1.0> : tensor<f32>} : () -> tensor<f32>
  %r:2 = "tf.NonMaxSuppressionV4"(%a0, %a1, %c2, %c3, %c4) {pad_to_max_output_size=true} : (tensor<30x4xf32>, tensor<30xf32>, tensor<i32>, tensor<f32>, tensor<f32>) -> (tensor<40xi32>, tensor<i32>)
  func.return %r#0, %r#1 : tensor<40xi32>, tensor<i32>
}

func.func @unique(%a0: tensor<12xi32>) -> (tensor<?xi32>, tensor<12xi32>) {
  %r:2 = "tf.Unique"(%a0) : (tensor<12xi32>) -> (tensor<?xi32>, tensor<12xi32>)
  func.return %r#0, %r#1 : tensor<?xi32>, tensor<12xi32>
}

func.func @reverse_sequence(%a0: tensor<4x2x3xf32>, %a1: tensor<3xi32>) -> (tensor<4x2x3xf32>) {
  %r = "tf.ReverseSequence"(%a0, %a1) {batch_dim=2,seq_dim=0} : (tensor<4x2x3xf32>, tensor<3xi32>) -> (tensor<4x2x3xf32>)
  func.return %r : tensor<4x2x3xf32>
}

func.func @mirror_pad(%a0: tensor<3x4xf32>) -> (tensor<6x7xf32>) {
  %c1 = "tf.Const"() {value = dense<[[1,2],[3,0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %r = "tf.MirrorPad"(%a0, %c1) {mode="REFLECT"} : (tensor<3x4xf32>, tensor<2x2xi32>) -> (tensor<6x7xf32>)
  func.return %r : tensor<6x7xf32>
}

func.func @bucketize(%a0: tensor<3x4xf32>) -> (tensor<3x4xi32>) {
  %r = "tf.Bucketize"(%a0) {boundaries=[-1.0:f32,0.5:f32]} : (tensor<3x4xf32>) -> (tensor<3x4xi32>)
  func.return %r : tensor<3x4xi32>
}

func.func @batch_mat_mul_v2(%a0: tensor<2x1x3x4xf32>, %a1: tensor<5x2x4xf32>) -> (tensor<2x5x3x2xf32>) {
  %r = "tf.BatchMatMulV2"(%a0, %a1) {adj_y=true} : (tensor<2x1x3x4xf32>, tensor<5x2x4xf32>) -> (tensor<2x5x3x2xf32>)
  func.return %r : tensor<2x5x3x2xf32>
}

func.func @conv2d(%a0: tensor<1x7x6x4xf32>, %a1: tensor<3x2x2x4xf32>) -> (tensor<1x4x3x4xf32>) {
  %r = "tf.Conv2D"(%a0, %a1) {strides=[1,2,2,1],padding="SAME"} : (tensor<1x7x6x4xf32>, tensor<3x2x2x4xf32>) -> (tensor<1x4x3x4xf32>)
  func.return %r : tensor<1x4x3x4xf32>
}

func.func @conv2dbackprop_input(%a1: tensor<3x2x2x4xf32>, %a2: tensor<1x4x3x4xf32>) -> (tensor<1x7x6x2xf32>) {
  %c0 = "tf.Const"() {value = dense<[1,7,6,2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %r = "tf.Conv2DBackpropInput"(%c0, %a1, %a2) {strides=[1,2,2,1],padding="SAME"} : (tensor<4xi32>, tensor<3x2x2x4xf32>, tensor<1x4x3x4xf32>) -> (tensor<1x7x6x2xf32>)
  func.return %r : tensor<1x7x6x2xf32>
}

func.func @avg_pool(%a0: tensor<1x7x6x2xf32>) -> (tensor<1x4x3x2xf32>) {
  %r = "tf.AvgPool"(%a0) {ksize=[1,3,2,1],strides=[1,2,2,1],padding="SAME"} : (tensor<1x7x6x2xf32>) -> (tensor<1x4x3x2xf32>)
  func.return %r : tensor<1x4x3x2xf32>
}

func.func @roll(%a0: tensor<5x3xf32>, %a1: tensor<i32>) -> (tensor<5x3xf32>) {
  %c2 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %r = "tf.Roll"(%a0, %a1, %c2) : (tensor<5x3xf32>, tensor<i32>, tensor<i32>) -> (tensor<5x3xf32>)
  func.return %r : tensor<5x3xf32>
}

func.func @tile(%a0: tensor<2x1x3xf32>) -> (tensor<4x3x3xf32>) {
  %c1 = "tf.Const"() {value = dense<[2,3,1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %r = "tf.Tile"(%a0, %c1) : (tensor<2x1x3xf32>, tensor<3xi32>) -> (tensor<4x3x3xf32>)
  func.return %r : tensor<4x3x3xf32>
}

func.func @cumsum(%a0: tensor<4x3xf32>) -> (tensor<4x3xf32>) {
  %c1 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %r = "tf.Cumsum"(%a0, %c1) {exclusive=true,reverse=true} : (tensor<4x3xf32>, tensor<i32>) -> (tensor<4x3xf32>)
  func.return %r : tensor<4x3xf32>
}

func.func @floor_mod(%a0: tensor<30xf32>, %a1: tensor<30xf32>) -> (tensor<30xf32>) {
  %r = "tf.FloorMod"(%a0, %a1) : (tensor<30xf32>, tensor<30xf32>) -> (tensor<30xf32>)
  func.return %r : tensor<30xf32>
}

func.func @arg_max(%a0: tensor<5x7xi32>) -> (tensor<5xi64>) {
  %c1 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %r = "tf.ArgMax"(%a0, %c1) : (tensor<5x7xi32>, tensor<i32>) -> (tensor<5xi64>)
  func.return %r : tensor<5xi64>
}

func.func @one_hot(%a0: tensor<5xi32>, %a2: tensor<f32>, %a3: tensor<f32>) -> (tensor<4x5xf32>) {
  %c1 = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %r = "tf.OneHot"(%a0, %c1, %a2, %a3) {axis=0} : (tensor<5xi32>, tensor<i32>, tensor<f32>, tensor<f32>) -> (tensor<4x5xf32>)
  func.return %r : tensor<4x5xf32>
}

func.func @sparse_to_dense(%a2: tensor<f32>, %a3: tensor<f32>) -> (tensor<3x2xf32>) {
  %c0 = "tf.Const"() {value = dense<[[0,1],[2,0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %c1 = "tf.Const"() {value = dense<[3,2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = "tf.SparseToDense"(%c0, %c1, %a2, %a3) : (tensor<2x2xi32>, tensor<2xi32>, tensor<f32>, tensor<f32>) -> (tensor<3x2xf32>)
  func.return %r : tensor<3x2xf32>
}

func.func @lrn(%a0: tensor<1x2x2x6xf32>) -> (tensor<1x2x2x6xf32>) {
  %r = "tf.LRN"(%a0) : (tensor<1x2x2x6xf32>) -> (tensor<1x2x2x6xf32>)
  func.return %r : tensor<1x2x2x6xf32>
}
