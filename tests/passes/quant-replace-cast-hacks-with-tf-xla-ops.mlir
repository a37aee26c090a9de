// RUN: -quant-replace-cast-hacks-with-tf-xla-ops

func.func @convolution(%x: tensor<1x3x3x1xi8>) -> tensor<1x2x2x1xi32> {
  %w = "tf.Const"() {value = dense<[[[[1]], [[2]]], [[[3]], [[4]]]]> : tensor<2x2x1x1xi8>} : () -> tensor<2x2x1x1xi8>
  %zero = "tf.Const"() {value = dense<-5> : tensor<i32>} : () -> tensor<i32>
  %x32 = "tf.Cast"(%x) {Truncate = false} : (tensor<1x3x3x1xi8>) -> tensor<1x3x3x1xi32>
  %a = "tf.Sub"(%x32, %zero) : (tensor<1x3x3x1xi32>, tensor<i32>) -> tensor<1x3x3x1xi32>
  %held = "tf.Identity"(%w) : (tensor<2x2x1x1xi8>) -> tensor<2x2x1x1xi8>
  %w32 = "tf.Cast"(%held) {Truncate = false} : (tensor<2x2x1x1xi8>) -> tensor<2x2x1x1xi32>
  %y = "tf.Conv2D"(%a, %w32) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<1x3x3x1xi32>, tensor<2x2x1x1xi32>) -> tensor<1x2x2x1xi32>
  return %y : tensor<1x2x2x1xi32>
}

func.func @transposed(%x: tensor<3x2xi8>) -> tensor<3x2xi32> {
  %w = "tf.Const"() {value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>} : () -> tensor<2x2xi8>
  %zero = "tf.Const"() {value = dense<-5> : tensor<i32>} : () -> tensor<i32>
  %x32 = "tf.Cast"(%x) {Truncate = false} : (tensor<3x2xi8>) -> tensor<3x2xi32>
  %a = "tf.Sub"(%x32, %zero) : (tensor<3x2xi32>, tensor<i32>) -> tensor<3x2xi32>
  %held = "tf.Identity"(%w) : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %w32 = "tf.Cast"(%held) {Truncate = false} : (tensor<2x2xi8>) -> tensor<2x2xi32>
  %y = "tf.MatMul"(%a, %w32) {transpose_b = true} : (tensor<3x2xi32>, tensor<2x2xi32>) -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

func.func @broadcast_input(%x: tensor<3x2xi8>) -> tensor<2x3x1xi32> {
  %w = "tf.Const"() {value = dense<[[[1], [2]], [[3], [4]]]> : tensor<2x2x1xi8>} : () -> tensor<2x2x1xi8>
  %zero = "tf.Const"() {value = dense<-5> : tensor<i32>} : () -> tensor<i32>
  %x32 = "tf.Cast"(%x) {Truncate = false} : (tensor<3x2xi8>) -> tensor<3x2xi32>
  %a = "tf.Sub"(%x32, %zero) : (tensor<3x2xi32>, tensor<i32>) -> tensor<3x2xi32>
  %held = "tf.Identity"(%w) : (tensor<2x2x1xi8>) -> tensor<2x2x1xi8>
  %w32 = "tf.Cast"(%held) {Truncate = false} : (tensor<2x2x1xi8>) -> tensor<2x2x1xi32>
  %y = "tf.BatchMatMulV2"(%a, %w32) : (tensor<3x2xi32>, tensor<2x2x1xi32>) -> tensor<2x3x1xi32>
  return %y : tensor<2x3x1xi32>
}

func.func @volume(%x: tensor<1x3x3x3x1xi8>) -> tensor<1x3x3x3x1xi32> {
  %w = "tf.Const"() {value = dense<1> : tensor<2x2x2x1x1xi8>} : () -> tensor<2x2x2x1x1xi8>
  %zero = "tf.Const"() {value = dense<-5> : tensor<i32>} : () -> tensor<i32>
  %x32 = "tf.Cast"(%x) {Truncate = false} : (tensor<1x3x3x3x1xi8>) -> tensor<1x3x3x3x1xi32>
  %a = "tf.Sub"(%x32, %zero) : (tensor<1x3x3x3x1xi32>, tensor<i32>) -> tensor<1x3x3x3x1xi32>
  %held = "tf.Identity"(%w) : (tensor<2x2x2x1x1xi8>) -> tensor<2x2x2x1x1xi8>
  %w32 = "tf.Cast"(%held) {Truncate = false} : (tensor<2x2x2x1x1xi8>) -> tensor<2x2x2x1x1xi32>
  %af = "tf.Cast"(%a) {Truncate = false} : (tensor<1x3x3x3x1xi32>) -> tensor<1x3x3x3x1xf32>
  %wf = "tf.Cast"(%w32) {Truncate = false} : (tensor<2x2x2x1x1xi32>) -> tensor<2x2x2x1x1xf32>
  %c = "tf.Conv3D"(%af, %wf) {padding = "SAME", strides = [1, 1, 1, 1, 1]} : (tensor<1x3x3x3x1xf32>, tensor<2x2x2x1x1xf32>) -> tensor<1x3x3x3x1xf32>
  %y = "tf.Cast"(%c) {Truncate = false} : (tensor<1x3x3x3x1xf32>) -> tensor<1x3x3x3x1xi32>
  return %y : tensor<1x3x3x3x1xi32>
}
