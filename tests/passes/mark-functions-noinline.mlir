// RUN: -mark-functions-noinline=noinline-functions=kept

func.func @kept() {
  return
}
func.func @other() {
  return
}
