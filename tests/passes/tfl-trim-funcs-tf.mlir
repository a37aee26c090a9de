// RUN: -tfl-trim-funcs-tf=trim-funcs-allowlist=entry,callee

func.func @unlisted() {
  return
}
func.func @callee() {
  return
}
func.func @entry() {
  call @callee() : () -> ()
  return
}
