// RUN: -allow-unregistered-dialect -mlir-print-op-generic
func.func @names(%flag: i1, %x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %again = arith.constant 3 : i32
  %half = arith.constant 0.5 : f32
  %quarter = "tf.Const"() {value = dense<0.25> : tensor<f32>} : () -> tensor<f32>
  %pair:2, %single = "x.three"() : () -> (i32, i32, i32)
  "x.siblings"() ({
  ^entry(%a: i32):
    %inner = arith.constant 1.5 : f32
    "x.use"(%later, %pair#1) : (i32, i32) -> ()
    %later = "x.define"() : () -> i32
  }, {
    %inner = arith.constant 2.5 : f32
  }, {}) : () -> ()
  cf.cond_br %flag, ^join(%x : i32), ^other
^other:
  cf.br ^join(%single : i32)
^join(%result: i32):
  return %result : i32
}
func.func private @declared(i32 {x.a}) -> (i32 {x.b}, f32)
