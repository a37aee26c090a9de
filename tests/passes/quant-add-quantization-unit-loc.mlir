// RUN: -quant-add-quantization-unit-loc -mlir-print-debuginfo -mlir-print-local-scope

module {
  func.func @main(%x: tensor<2xf32> loc(unknown)) -> tensor<2xf32> {
    %y = "tf.Relu"(%x) : (tensor<2xf32>) -> tensor<2xf32> loc(fused["Relu:", "layer/relu@inner"])
    %z = "tf.MatMul"(%y, %y) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> loc(fused["MatMul:", "layer/product"])
    return %z : tensor<2xf32> loc(unknown)
  } loc(unknown)
} loc(unknown)
