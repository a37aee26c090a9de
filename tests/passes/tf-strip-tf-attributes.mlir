// RUN: -tf-strip-tf-attributes
module attributes {tf.versions = {producer = 1 : i32}, x.kept} {
  func.func private @f(tensor<2xf32> {tf._user_specified_name = "x", x.kept}) attributes {tf._noinline = true, x.shape = #tf_type.shape<2>}
}
