// RUN: -split-input-file -verify-diagnostics

func.func @wrong_element(%a: tensor<2xi1>) -> tensor<2xi1> {
  // expected-error @below {{'tf.Exp' op operand #0 must be tensor of floating-point or complex values, but got 'tensor<2xi1>'}}
  %r0 = "tf.Exp"(%a) : (tensor<2xi1>) -> tensor<2xi1>
  return %r0 : tensor<2xi1>
}

// -----

func.func @no_broadcast(%a: tensor<2xf32>, %b: tensor<5xf32>) -> tensor<5xf32> {
  // expected-error @below {{'tf.Sub' op operands don't have broadcast-compatible shapes}}
  %r0 = "tf.Sub"(%a, %b) : (tensor<2xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %r0 : tensor<5xf32>
}

// -----

func.func @convolution_size(%a: tensor<1x9x9x2xf32>, %b: tensor<3x3x2x5xf32>) -> tensor<1x5x4x5xf32> {
  // expected-error @below {{'tf.Conv2D' op inferred type(s) 'tensor<1x4x4x5xf32>' are incompatible with return type(s) of operation 'tensor<1x5x4x5xf32>'}}
  // expected-error @below {{'tf.Conv2D' op failed to infer returned types}}
  %r0 = "tf.Conv2D"(%a, %b) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x9x9x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x5x4x5xf32>
  return %r0 : tensor<1x5x4x5xf32>
}

// -----

func.func @indivisible_reshape(%a: tensor<5x3xf32>) -> tensor<4x?xf32> {
  %c1 = "tf.Const"() {value = dense<[4,-1]> : tensor<2xi32>} : () -> tensor<2xi32>
  // expected-error @below {{'tf.Reshape' op requires 'tensor' number of elements be a multiple of 4, but got 15}}
  %r0 = "tf.Reshape"(%a, %c1) : (tensor<5x3xf32>, tensor<2xi32>) -> tensor<4x?xf32>
  return %r0 : tensor<4x?xf32>
}

// -----

func.func @ragged_concat(%a: tensor<2x3xf32>, %b: tensor<4x5xf32>) -> tensor<*xf32> {
  %c2 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  // expected-error @below {{operand type 'tensor<4x5xf32>' is not compatible with preceding operands; expected dimension at index 1: 3}}
  %r0 = "tf.ConcatV2"(%a, %b, %c2) : (tensor<2x3xf32>, tensor<4x5xf32>, tensor<i32>) -> tensor<*xf32>
  return %r0 : tensor<*xf32>
}

// -----

func.func @slice_past_end(%a: tensor<6xf32>) -> tensor<3xf32> {
  %c1 = "tf.Const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %c2 = "tf.Const"() {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  // expected-error @below {{'tf.Slice' op requires 0 <= begin[i] <= begin[i] + size[i] <= Di}}
  %r0 = "tf.Slice"(%a, %c1, %c2) : (tensor<6xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xf32>
  return %r0 : tensor<3xf32>
}

// -----

func.func @uneven_split(%a: tensor<7xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %c1 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  // expected-error @below {{'tf.Split' op dimension #0 not divisible by the number of result tensors}}
  %r0, %r0b = "tf.Split"(%c1, %a) : (tensor<i32>, tensor<7xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  return %r0, %r0b : tensor<?xf32>, tensor<?xf32>
}

// -----

func.func @missing_branch(%p: tensor<i1>) -> tensor<f32> {
  // expected-error @below {{'tf.If' op expects 'then_branch' (@absent) to point to a defined function}}
  %r0 = "tf.If"(%p) {then_branch = @absent, else_branch = @absent, is_stateless = true} : (tensor<i1>) -> tensor<f32>
  return %r0 : tensor<f32>
}

// -----

func.func @unranked_shape(%a: tensor<*xf32>) -> tensor<3xi32> {
  // expected-warning @below {{has static shape result for unranked operand}}
  %r0 = "tf.Shape"(%a) : (tensor<*xf32>) -> tensor<3xi32>
  return %r0 : tensor<3xi32>
}
