// RUN: -tf-stablehlo-convert-shape-to-stablehlo-with-constraints

func.func @main(%a: tensor<3xindex>, %b: tensor<1xindex>) -> !shape.witness {
  %0 = shape.cstr_broadcastable %a, %b : tensor<3xindex>, tensor<1xindex>
  return %0 : !shape.witness
}
