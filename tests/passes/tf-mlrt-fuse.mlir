// RUN: -tf-mlrt-fuse

func.func @stream(%f: !mlrt.future, %g: !mlrt.future, %p: !mlrt.promise, %q: !mlrt.promise) {
  %a = tf_mlrt.await %f
  %b = tf_mlrt.await %g
  %r = tf_mlrt.get_resource {indices = [4]} : !tf_mlrt.tensor
  tf_mlrt.promise %p, %a
  %s = tf_mlrt.get_resource {indices = [1]} : !tf_mlrt.tensor
  tf_mlrt.set_resource %b {index = 2}
  %t = tf_mlrt.get_resource {indices = [2]} : !tf_mlrt.tensor
  tf_mlrt.promise %q, %t
  return
}
