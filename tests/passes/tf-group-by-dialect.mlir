// RUN: -tf-group-by-dialect

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  %b = stablehlo.sine %a : tensor<f32>
  %c = stablehlo.add %b, %x : tensor<f32>
  return %c : tensor<f32>
}
