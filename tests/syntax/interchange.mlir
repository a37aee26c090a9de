// RUN:

ml_program.global private mutable @level(dense<1.0> : tensor<f32>) : tensor<f32>
ml_program.func @main(%p: i1, %x: tensor<f32>) -> tensor<f32> {
  scf.if %p {
    ml_program.global_store @level = %x : tensor<f32>
  }
  %y = scf.while (%a = %x) : (tensor<f32>) -> tensor<f32> {
    scf.condition(%p) %a : tensor<f32>
  } do {
  ^bb0(%b: tensor<f32>):
    %c = ml_program.global_load @level : tensor<f32>
    scf.yield %c : tensor<f32>
  }
  ml_program.return %y : tensor<f32>
}
tfg.func @negate(%a: tensor<f32>) -> tensor<f32> {
  %b, %done = Neg(%a) device("/CPU:0") name("b") {T = f32} : (tensor<f32>) -> (tensor<f32>)
  %after = NoOp [%done] name("after")
  return(%b) [%after] : tensor<f32>
}
