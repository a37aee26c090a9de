// RUN: -quant-lift-quantizable-spots-as-functions-drq

func.func @fused(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %w = "tf.Const"() {value = dense<[[[[0.5, -1.0], [0.25, 2.0]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %b = "tf.Const"() {value = dense<[0.5, -0.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %c = "tf.Conv2D"(%x, %w) {data_format = "NHWC", padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x3x3x2xf32>
  %s = "tf.BiasAdd"(%c, %b) {data_format = "NHWC"} : (tensor<1x3x3x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %y = "tf.Relu6"(%s) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

func.func @rows(%i: tensor<3xi32>) -> tensor<3x2xf32> {
  %w = "tf.Const"() {value = dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.GatherV2"(%w, %i, %axis) : (tensor<2x2xf32>, tensor<3xi32>, tensor<i32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @batched(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = "tf.Const"() {value = dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %p = "tf.BatchMatMulV2"(%x, %w) : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %y = "tf.Relu"(%p) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @einsum(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = "tf.Const"() {value = dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %b = "tf.Const"() {value = dense<[0.5, -0.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %p = "tf.Einsum"(%x, %w) {equation = "ab,bc->ac"} : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %y = "tf.BiasAdd"(%p, %b) {data_format = "NHWC"} : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
