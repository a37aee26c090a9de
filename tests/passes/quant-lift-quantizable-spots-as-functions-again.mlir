// RUN: -quant-lift-quantizable-spots-as-functions-drq=min-num-elements-for-weights=7
// A call that was lifted earlier loses its mark if its weights are too few.
func.func @f(%x: tensor<1x2xf32>) -> tensor<1x3xf32> {
  %w = "tf.Const"() {value = dense<0.5> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %0 = "tf.PartitionedCall"(%x, %w) {_tfl_quant_trait = "fully_quantizable", f = @composite_matmul_fn_1} : (tensor<1x2xf32>, tensor<2x3xf32>) -> tensor<1x3xf32>
  return %0 : tensor<1x3xf32>
}

func.func private @composite_matmul_fn_1(%x: tensor<1x2xf32>, %w: tensor<2x3xf32>) -> tensor<1x3xf32> attributes {tf_quant.composite_function} {
  %0 = "tf.MatMul"(%x, %w) : (tensor<1x2xf32>, tensor<2x3xf32>) -> tensor<1x3xf32>
  return %0 : tensor<1x3xf32>
}
