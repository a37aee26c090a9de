// RUN: -cse
// Ops known only from the registry: stateless ones merge, unless they write through a reference.

func.func @stateless(%a: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = "tf.BesselJ0"(%a) : (tensor<f32>) -> tensor<f32>
  %1 = "tf.BesselJ0"(%a) : (tensor<f32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}

func.func @adds_twice(%ref: tensor<!tf_type.f32ref>, %step: tensor<f32>) {
  %0 = "tf.AssignAdd"(%ref, %step) : (tensor<!tf_type.f32ref>, tensor<f32>) -> tensor<!tf_type.f32ref>
  %1 = "tf.AssignAdd"(%ref, %step) : (tensor<!tf_type.f32ref>, tensor<f32>) -> tensor<!tf_type.f32ref>
  return
}
