// RUN: -convert-tf-control-flow-to-scf

func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.WhileRegion"(%x) ({
  ^bb0(%a: tensor<*xf32>):
    "tf.Yield"(%p) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: tensor<*xf32>):
    %b = "tf.IfRegion"(%p) ({
      "tf.Yield"(%a) : (tensor<*xf32>) -> ()
    }, {
      "tf.Yield"(%x) : (tensor<f32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<*xf32>
    "tf.Yield"(%b) : (tensor<*xf32>) -> ()
  }) {is_stateless = true} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
