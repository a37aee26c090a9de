// RUN: -tfe-legalize-tfg

tfg.graph #tf_type.version<producer = 1, min_consumer = 0> {
  %y, %y_done = negate(%x) [%x_done] name("y") : (tensor<f32>) -> (tensor<f32>)
  %x, %x_done = Placeholder device("/GPU:0") name("x") : () -> (tensor<f32>)
}
tfg.func @negate(%a: tensor<f32> {tfg.name = "a"}) -> tensor<f32> {
  %b, %done = Neg(%a) [%a.ctl] name("b") : (tensor<f32>) -> (tensor<f32>)
  return(%b) [%done] : tensor<f32>
}
