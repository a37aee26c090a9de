// RUN: -mill-share-sizes -canonicalize -cse

// The rows are flattened and restored, which changes nothing.
func.func @round_trip(%x: tensor<?x?x4xf32>) -> (tensor<?x?x4xf32>, tensor<i32>) {
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %rows = "tf.Const"() {value = dense<[-1, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y = "tf.Tanh"(%x) : (tensor<?x?x4xf32>) -> tensor<?x?x4xf32>
  %shape = "tf.Shape"(%x) : (tensor<?x?x4xf32>) -> tensor<3xi32>
  %same = "tf.Reshape"(%y, %shape) : (tensor<?x?x4xf32>, tensor<3xi32>) -> tensor<?x?x4xf32>
  %later = "tf.Shape"(%same) : (tensor<?x?x4xf32>) -> tensor<3xi32>
  %batch = "tf.GatherV2"(%later, %zero, %zero) : (tensor<3xi32>, tensor<i32>, tensor<i32>) -> tensor<i32>
  return %same, %batch : tensor<?x?x4xf32>, tensor<i32>
}

// Either operand may have size 1, so the sum has a size of its own.
func.func @broadcast(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) {
  %sum = "tf.AddV2"(%x, %y) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %again = "tf.Mul"(%sum, %y) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %0 = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
  %1 = "tf.Shape"(%sum) : (tensor<?xf32>) -> tensor<1xi32>
  %2 = "tf.Shape"(%again) : (tensor<?xf32>) -> tensor<1xi32>
  return %0, %1, %2 : tensor<1xi32>, tensor<1xi32>, tensor<1xi32>
}
