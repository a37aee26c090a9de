// RUN: -tfl-prepare-composite-funcs-tf

func.func @lookup(%t: tensor<9x4xf32>, %i: tensor<3xi32>) -> tensor<3x4xf32> attributes {tf._implements = "embedding_matmul"} {
  %y = arith.constant dense<0.0> : tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

func.func @own_op(%x: tensor<2xf32>) -> tensor<2xf32> attributes {tf._implements = #tf_type.func<@blur, {radius = 3, kind = "box", tfl_fusable_op = true}>} {
  return %x : tensor<2xf32>
}

func.func @unpool(%x: tensor<1x2x2x1xf32>, %i: tensor<1x2x2x1xi32>) -> tensor<1x6x8x1xf32> attributes {tf._implements = #tf_type.func<@"addons:MaxUnpooling2D", {padding = "VALID", pool_size = [3, 4], strides = [3, 4]}>} {
  %y = arith.constant dense<0.0> : tensor<1x6x8x1xf32>
  return %y : tensor<1x6x8x1xf32>
}

func.func @lstm(%x: tensor<2x5x3xf32>, %h: tensor<2x4xf32>, %c: tensor<2x4xf32>, %k: tensor<3x16xf32>, %r: tensor<4x16xf32>, %b: tensor<16xf32>) -> (tensor<2x4xf32>, tensor<2x5x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, tensor<f32>) attributes {tf.api_implements = "lstm_1", tf.time_major = false, tf.go_backwards = true} {
  %all = arith.constant dense<0.0> : tensor<2x5x4xf32>
  %z = arith.constant dense<0.0> : tensor<f32>
  return %h, %all, %h, %c, %z : tensor<2x4xf32>, tensor<2x5x4xf32>, tensor<2x4xf32>, tensor<2x4xf32>, tensor<f32>
}
