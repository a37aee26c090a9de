// RUN: -mill-lower-to-builtins
func.func @dense_einsum(%x: tensor<?x?x3xf32>, %w: tensor<4x3xf32>) -> tensor<?x?x4xf32> {
  %0 = "tf.Einsum"(%x, %w) {equation = "bti,oi->bto"} : (tensor<?x?x3xf32>, tensor<4x3xf32>) -> tensor<?x?x4xf32>
  return %0 : tensor<?x?x4xf32>
}

func.func @real_part_of_sum(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %z = "tf.Complex"(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xcomplex<f32>>
  %0 = "tf.AddV2"(%z, %z) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %1 = "tf.Real"(%0) : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @narrow_integers(%x: tensor<2xi8>, %y: tensor<2xi8>) -> tensor<2xi8> {
  %0 = "tf.Maximum"(%x, %y) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// The kernel of atan2 does not broadcast.
func.func @angle_against_a_scalar(%y: tensor<?xf32>, %x: tensor<f32>) -> tensor<?xf32> {
  %0 = "tf.Atan2"(%y, %x) : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
