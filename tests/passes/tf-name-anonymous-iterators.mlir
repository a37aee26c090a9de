// RUN: -tf-name-anonymous-iterators

func.func @main() {
  %a = "tf.Iterator"() {container = "", shared_name = "_iterator1", output_shapes = [#tf_type.shape<>], output_types = [f32]} : () -> tensor<!tf_type.resource>
  %b = "tf.AnonymousIteratorV3"() {output_shapes = [#tf_type.shape<>], output_types = [f32]} : () -> tensor<!tf_type.resource>
  return
}
