// RUN: -canonicalize

func.func @folds() -> (tensor<2x2xi32>, tensor<*xi32>, tensor<1x2xi32>) {
  %m = "tf.Const"() {value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %rows = "tf.Const"() {value = dense<[true, false]> : tensor<2xi1>} : () -> tensor<2xi1>
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %negated = "tf.Neg"(%m) : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %picked = "tf.Select"(%rows, %m, %negated) : (tensor<2xi1>, tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %sum = "tf.Sum"(%m, %zero) : (tensor<2x2xi32>, tensor<i32>) -> tensor<*xi32>
  %halves:2 = "tf.Split"(%zero, %m) : (tensor<i32>, tensor<2x2xi32>) -> (tensor<1x2xi32>, tensor<1x2xi32>)
  return %picked, %sum, %halves#1 : tensor<2x2xi32>, tensor<*xi32>, tensor<1x2xi32>
}

// One would fail when run, and the other would grow too much.
func.func @stays() -> (tensor<2xi32>, tensor<8192xi32>) {
  %v = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %times = "tf.Const"() {value = dense<4096> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = "tf.FloorDiv"(%v, %v) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %1 = "tf.Tile"(%v, %times) : (tensor<2xi32>, tensor<1xi32>) -> tensor<8192xi32>
  return %0, %1 : tensor<2xi32>, tensor<8192xi32>
}
