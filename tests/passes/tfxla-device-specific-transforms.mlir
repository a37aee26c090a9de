// RUN: -tfxla-device-specific-transforms=device-type=XLA_TPU_JIT

func.func @main() -> tensor<i32> {
  %0 = "tf.StatelessRandomGetAlg"() : () -> tensor<i32>
  return %0 : tensor<i32>
}
