// RUN: -quant-convert-tpu-model-to-cpu

func.func @main(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %core = "tf.TPUOrdinalSelector"() : () -> tensor<?xi32>
  %y = "tf.TPUPartitionedCall"(%x, %core) {f = @on_tpu} : (tensor<3x2xf32>, tensor<?xi32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @on_tpu(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %i = "tf.TPUReplicatedInput"(%x) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %r = "tf.Relu"(%i) {_tpu_replicate = "cluster"} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %y = "tf.TPUReplicatedOutput"(%r) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
