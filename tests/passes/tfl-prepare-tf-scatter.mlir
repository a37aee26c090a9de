// RUN: -tfl-prepare-tf

func.func @distinct(%x: tensor<4xf32>, %u: tensor<2xf32>) -> tensor<4xf32> {
  %i = arith.constant dense<[[0], [2]]> : tensor<2x1xi32>
  %y = "tf.TensorScatterAdd"(%x, %i, %u) : (tensor<4xf32>, tensor<2x1xi32>, tensor<2xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// Both updates must be added.
func.func @repeated(%x: tensor<4xf32>, %u: tensor<2xf32>) -> tensor<4xf32> {
  %i = arith.constant dense<[[2], [2]]> : tensor<2x1xi32>
  %y = "tf.TensorScatterAdd"(%x, %i, %u) : (tensor<4xf32>, tensor<2x1xi32>, tensor<2xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
