// A map, a loop that carries a value from round to round, and one that only counts.
func.func @main(%x: tensor<2xf32>, %steps: tensor<i32>) -> (tensor<?x2xf32>, tensor<2xf32>, tensor<f32>) attributes {tf.entry_function = {inputs = "x,steps", outputs = "multiples,decayed,count"}} {
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %shape = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %list = "tf.TensorListReserve"(%shape, %steps) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  %map:4 = "tf.While"(%zero, %list, %steps, %x) {cond = @map_cond, body = @map_body, is_stateless = true} : (tensor<i32>, tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>)
  %multiples = "tf.TensorListStack"(%map#1, %shape) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> tensor<?x2xf32>
  %decay:3 = "tf.While"(%zero, %steps, %x) {cond = @decay_cond, body = @decay_body, is_stateless = true} : (tensor<i32>, tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<i32>, tensor<2xf32>)
  %plain:3 = "tf.While"(%zero, %map#0, %x) {cond = @decay_cond, body = @count_by_three, is_stateless = true} : (tensor<i32>, tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<i32>, tensor<2xf32>)
  %count = "tf.Cast"(%plain#0) : (tensor<i32>) -> tensor<f32>
  return %multiples, %decay#2, %count : tensor<?x2xf32>, tensor<2xf32>, tensor<f32>
}

func.func private @map_cond(%i: tensor<i32>, %list: tensor<!tf_type.variant<tensor<2xf32>>>, %steps: tensor<i32>, %x: tensor<2xf32>) -> tensor<i1> {
  %more = "tf.Less"(%i, %steps) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %more : tensor<i1>
}

func.func private @map_body(%i: tensor<i32>, %list: tensor<!tf_type.variant<tensor<2xf32>>>, %steps: tensor<i32>, %x: tensor<2xf32>) -> (tensor<i32>, tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %next = "tf.AddV2"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %factor = "tf.Cast"(%next) : (tensor<i32>) -> tensor<f32>
  %item = "tf.Mul"(%x, %factor) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %filled = "tf.TensorListSetItem"(%list, %i, %item) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  return %next, %filled, %steps, %x : tensor<i32>, tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>
}

func.func private @decay_cond(%i: tensor<i32>, %steps: tensor<i32>, %x: tensor<2xf32>) -> tensor<i1> {
  %more = "tf.Less"(%i, %steps) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %more : tensor<i1>
}

func.func private @decay_body(%i: tensor<i32>, %steps: tensor<i32>, %x: tensor<2xf32>) -> (tensor<i32>, tensor<i32>, tensor<2xf32>) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %next = "tf.AddV2"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %a = "tf.Tanh"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %b = "tf.Sigmoid"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %y = "tf.Mul"(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %next, %steps, %y : tensor<i32>, tensor<i32>, tensor<2xf32>
}

func.func private @count_by_three(%i: tensor<i32>, %steps: tensor<i32>, %x: tensor<2xf32>) -> (tensor<i32>, tensor<i32>, tensor<2xf32>) {
  %three = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %next = "tf.AddV2"(%i, %three) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %next, %steps, %x : tensor<i32>, tensor<i32>, tensor<2xf32>
}
