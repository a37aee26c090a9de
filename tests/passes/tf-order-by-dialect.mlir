// RUN: -tf-order-by-dialect

func.func @main(%x: tensor<f32>, %h: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
  %a = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %b = stablehlo.sine %x : tensor<f32>
  %c = "tf.Exp"(%a) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %b) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %d = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %e = stablehlo.cosine %b : tensor<f32>
  return %e : tensor<f32>
}
