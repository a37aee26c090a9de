// RUN: -prepare-tpu-computation-for-tf-export

func.func @main(%x: tensor<4xf32> {mhlo.sharding = "{replicated}"}) -> tensor<4xf32> {
  "tf.XlaSendToHost"(%x) {key = "out"} : (tensor<4xf32>) -> ()
  %y = "tf._XlaHostComputeMlir"(%x) {send_key = "s", recv_key = "r"} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
