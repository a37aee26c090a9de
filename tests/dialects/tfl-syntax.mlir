// RUN: -canonicalize
func.func @forms(%x: tensor<2x2xf32>, %y: tensor<2xf32>, %p: tensor<2x2xi32>) -> tensor<*xf32> {
  %0 = tfl.add %x, %x {fused_activation_function = "RELU"} : tensor<2x2xf32>
  %1 = tfl.sub(%0, %y) <{fused_activation_function = "NONE"}> : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %2 = "tfl.mirror_pad"(%1, %p) {mode = #tfl<mirror_pad_attr SYMMETRIC>} : (tensor<2x2xf32>, tensor<2x2xi32>) -> tensor<?x?xf32>
  %3 = "tfl.custom"(%2) {custom_code = "Mine", custom_option = #tfl<const_bytes : "0x0AFF">} : (tensor<?x?xf32>) -> tensor<*xf32>
  return %3 : tensor<*xf32>
}

func.func @folds() -> tensor<2xi32> {
  %0 = "tfl.pseudo_const"() {value = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = tfl.mul %0, %0 {fused_activation_function = "NONE"} : tensor<2xi32>
  return %1 : tensor<2xi32>
}
