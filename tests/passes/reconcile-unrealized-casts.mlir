// RUN: -reconcile-unrealized-casts
func.func @main(%x: i32) -> (i32, f32) {
  %0 = builtin.unrealized_conversion_cast %x : i32 to f32
  %1 = builtin.unrealized_conversion_cast %0 : f32 to i64
  %2 = builtin.unrealized_conversion_cast %1 : i64 to i32
  return %2, %0 : i32, f32
}
