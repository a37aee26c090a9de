// RUN: -xla-legalize-tf='use-tf2xla-fallback=true prefer-tf2xla=true device-type=XLA_CPU_JIT'

func.func @kernels(%a: tensor<1x2x3xf32>, %b: tensor<5x3x2xf32>) -> tensor<5x3x4xf32> {
  %amounts = "tf.Const"() {value = dense<[[0, 0], [1, 0], [1, 1]]> : tensor<3x2xi32>} : () -> tensor<3x2xi32>
  %0 = "tf.BatchMatMulV2"(%a, %b) : (tensor<1x2x3xf32>, tensor<5x3x2xf32>) -> tensor<5x2x2xf32>
  %1 = "tf.MirrorPad"(%0, %amounts) {mode = "REFLECT"} : (tensor<5x2x2xf32>, tensor<3x2xi32>) -> tensor<5x3x4xf32>
  return %1 : tensor<5x3x4xf32>
}

func.func @bounded(%x: tensor<6xf32>, %size: tensor<i32>) -> tensor<?xf32> {
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.XlaSetDynamicDimensionSize"(%x, %axis, %size) : (tensor<6xf32>, tensor<i32>, tensor<i32>) -> tensor<?xf32>
  %1 = "tf.Sin"(%0) : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// It has no lowering of its own.
func.func @borrowed(%x: tensor<1x2x2x8xf32>) -> tensor<1x4x4x2xf32> {
  %0 = "tf.DepthToSpace"(%x) {block_size = 2} : (tensor<1x2x2x8xf32>) -> tensor<1x4x4x2xf32>
  return %0 : tensor<1x4x4x2xf32>
}

func.func @unbounded(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = "tf.Erfinv"(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
