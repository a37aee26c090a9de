// RUN: -tfl-split-merged-operands

func.func @main(%x: tensor<2x2x2xf32>, %w: tensor<2x2xf32>, %b: tensor<2xf32>) -> tensor<2x2x2xf32> {
  %state = "tfl.pseudo_const"() {value = dense<0.0> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %0 = "tfl.unidirectional_sequence_rnn"(%x, %w, %w, %b, %state) {fused_activation_function = "TANH", time_major = true} : (tensor<2x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>) -> tensor<2x2x2xf32>
  %1 = "tfl.unidirectional_sequence_rnn"(%0, %w, %w, %b, %state) {fused_activation_function = "TANH", time_major = true} : (tensor<2x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>) -> tensor<2x2x2xf32>
  return %1 : tensor<2x2x2xf32>
}
