// RUN: -xla-legalize-tf-communication

func.func @main(%flag: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "mhlo.if"(%flag) ({
    %1 = func.call @ask(%x) : (tensor<2xf32>) -> tensor<2xf32>
    mhlo.return %1 : tensor<2xf32>
  }, {
    mhlo.return %x : tensor<2xf32>
  }) : (tensor<i1>) -> tensor<2xf32>
  "tf.XlaSendToHost"(%0) {key = "answer"} : (tensor<2xf32>) -> ()
  return %0 : tensor<2xf32>
}

func.func @ask(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf._XlaHostComputeMlir"(%x, %x) {recv_key = "reply", send_key = "question"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
