// RUN: -canonicalize
func.func @folds_and_hoists(%x: i32) -> (i32, i32) {
  %dead = arith.muli %x, %x : i32
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  %also_four = arith.constant 4 : i32
  %sum = arith.addi %also_four, %x : i32
  return %four, %sum : i32, i32
}
func.func @decides_branches(%x: i32, %y: i32) -> i32 {
  %yes = arith.constant true
  cf.cond_br %yes, ^end(%x : i32), ^other
^other:
  cf.br ^end(%y : i32)
^end(%r: i32):
  return %r : i32
}
func.func @unwraps_a_graph(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tf_executor.graph {
    %a, %c = tf_executor.island wraps "tf.Tanh"(%x) : (tensor<2xf32>) -> tensor<2xf32>
    tf_executor.fetch %a : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}
