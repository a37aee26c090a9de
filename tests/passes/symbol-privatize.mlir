// RUN: -symbol-privatize=exclude=kept

func.func @kept() {
  return
}
func.func @hidden() {
  return
}
