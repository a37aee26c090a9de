// RUN: -tfl-legalize-random
func.func @tfl_wrapped_jax_random_uniform_1(%key: tensor<2xui32>) -> tuple<tensor<5xf32>> {
  %0 = stablehlo.constant dense<0.0> : tensor<5xf32>
  %1 = stablehlo.tuple %0 : tuple<tensor<5xf32>>
  return %1 : tuple<tensor<5xf32>>
}
