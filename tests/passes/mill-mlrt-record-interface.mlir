// RUN: -mill-mlrt-record-interface

func.func @main(%x: tensor<f32> {tf._user_specified_name = "price"}) -> tensor<f32> {
  return %x : tensor<f32>
}
