// RUN: -quant-optimize

func.func @main(%x: tensor<2xi32>) -> tensor<2xf32> {
  %low = "tf.Const"() {value = dense<-100> : tensor<i32>} : () -> tensor<i32>
  %high = "tf.Const"() {value = dense<100> : tensor<i32>} : () -> tensor<i32>
  %a = "tf.Sub"(%x, %low) : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  %s = "tf.AddV2"(%a, %high) : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  %c = "tf.ClipByValue"(%s, %low, %high) : (tensor<2xi32>, tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %n = "tf.Cast"(%c) {Truncate = false} : (tensor<2xi32>) -> tensor<2xi8>
  %y = "tf.Cast"(%n) {Truncate = false} : (tensor<2xi8>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
