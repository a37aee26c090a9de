// RUN: -sccp
func.func @main(%x: i32) -> (i32, i32) {
  %two = arith.constant 2 : i32
  %known = call @twice(%two) : (i32) -> i32
  %unknown = arith.addi %known, %x : i32
  return %known, %unknown : i32, i32
}
func.func private @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
