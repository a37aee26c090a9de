// RUN: -tf-optimize

func.func @scale_moves_into_weights(%x: tensor<1x4x4x1xf32>) -> tensor<1x4x4x2xf32> {
  %filter = arith.constant dense<[[[[1.0, 2.0]]]]> : tensor<1x1x1x2xf32>
  %bias = arith.constant dense<[5.0, 6.0]> : tensor<2xf32>
  %scale = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %0 = "tf.Conv2D"(%x, %filter) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x4x4x1xf32>, tensor<1x1x1x2xf32>) -> tensor<1x4x4x2xf32>
  %1 = "tf.BiasAdd"(%0, %bias) : (tensor<1x4x4x2xf32>, tensor<2xf32>) -> tensor<1x4x4x2xf32>
  %2 = "tf.Mul"(%1, %scale) : (tensor<1x4x4x2xf32>, tensor<2xf32>) -> tensor<1x4x4x2xf32>
  return %2 : tensor<1x4x4x2xf32>
}

func.func @scale_by_column_stays(%x: tensor<1x4x4x1xf32>) -> tensor<1x4x4x2xf32> {
  %filter = arith.constant dense<1.0> : tensor<1x1x1x2xf32>
  %scale = arith.constant dense<[[1.0], [2.0], [3.0], [4.0]]> : tensor<4x1xf32>
  %0 = "tf.Conv2D"(%x, %filter) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x4x4x1xf32>, tensor<1x1x1x2xf32>) -> tensor<1x4x4x2xf32>
  %1 = "tf.Mul"(%0, %scale) : (tensor<1x4x4x2xf32>, tensor<4x1xf32>) -> tensor<1x4x4x2xf32>
  return %1 : tensor<1x4x4x2xf32>
}

func.func @reshape_goes_first(%x: tensor<3x1x1xf32>) -> tensor<3x5xf32> {
  %wide = arith.constant dense<[3, 1, 5]> : tensor<3xi32>
  %flat = arith.constant dense<[3, 5]> : tensor<2xi32>
  %0 = "tf.BroadcastTo"(%x, %wide) : (tensor<3x1x1xf32>, tensor<3xi32>) -> tensor<3x1x5xf32>
  %1 = "tf.Reshape"(%0, %flat) : (tensor<3x1x5xf32>, tensor<2xi32>) -> tensor<3x5xf32>
  return %1 : tensor<3x5xf32>
}

// A `tf.RFFT` would give only five of the eight frequencies.
func.func @full_spectrum_stays(%x: tensor<8xf32>) -> tensor<8xcomplex<f32>> {
  %0 = "tf.Cast"(%x) : (tensor<8xf32>) -> tensor<8xcomplex<f32>>
  %1 = "tf.FFT"(%0) : (tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  return %1 : tensor<8xcomplex<f32>>
}
