// RUN: -infeed-ops-xla-adjust-layout

func.func @main(%token: !mhlo.token) {
  %0:3 = "mhlo.infeed"(%token) : (!mhlo.token) -> (tensor<2x50x7xf32>, tensor<3x3xi32>, !mhlo.token)
  %1:2 = "mhlo.infeed"(%0#2) {layout = [[0, 1]]} : (!mhlo.token) -> (tensor<3x3xi32>, !mhlo.token)
  return
}
