// RUN: -split-input-file -verify-diagnostics
func.func @undefined() {
  // expected-error@+1 {{use of undeclared SSA value name}}
  return %missing : i32
}
// -----
// expected-note@+1 {{prior use here}}
func.func @retyped(%x: i32) {
  // expected-error@+1 {{expects different type than prior uses: 'f32' vs 'i32'}}
  return %x : f32
}
// -----
func.func @too_early() {
  // expected-error@+1 {{operand #0 does not dominate this use}}
  %0 = arith.addi %1, %1 : i32
  // expected-note@+1 {{operand defined here (op in the same block)}}
  %1 = arith.constant 1 : i32
  return
}
// -----
// expected-error@+1 {{inferred shape of elements literal ([3]) does not match type ([2])}}
module attributes {x.y = dense<[1, 2, 3]> : tensor<2xi32>} {}
// -----
// expected-error@+1 {{integer constant out of range for attribute}}
module attributes {x.y = 256 : i8} {}
// -----
// expected-note@+1 {{see existing symbol definition here}}
func.func private @twice()
// expected-error@+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()
// -----
func.func @no_callee() {
  // expected-error@+1 {{'absent' does not reference a valid function}}
  call @absent() : () -> ()
  return
}
