// RUN: -symbol-dce
func.func @main() attributes {x.named = [{deep = @by_attribute}]} {
  call @called() : () -> ()
  return
}
func.func private @called()
func.func private @by_attribute()
func.func private @cycle() {
  call @cycle() : () -> ()
  return
}
