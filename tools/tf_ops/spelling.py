"""Turns the descriptions in MLIR's messages into the constraint names of `tf/constraints.rs`."""

import re

ELEMENTS = {
    "any type": "any",
    "tf.dtype": "dtype",
    "bfloat16": "bf16",
    "64-bit complex": "c64",
    "128-bit complex": "c128",
    "floating-point": "float",
    "integer": "int",
    "signed integer": "signed",
    "32/64-bit signed integer": "i32_64",
    "32/64-bit float": "f32_64",
    "32-bit signless integer": "plain_i32",
    "1-bit signless integer": "plain_i1",
}
SIZED = {
    "float": "f",
    "integer": "i",
    "unsigned integer": "u",
    "quantized integer": "qi",
    "quantized unsigned integer": "qu",
}
ATTRIBUTES = {
    "'NHWC' or 'NCHW' convnet data format": "data_format",
    "1-bit boolean array attribute": "bools",
    "32-bit float array attribute": "f32s",
    "32-bit float attribute": "f32",
    "32-bit integer array attribute": "i32s",
    "64-bit integer array attribute": "i64s",
    "64-bit signless integer attribute": "i64",
    "Array of dictionary attributes": "dicts",
    "TensorFlow shape attribute": "shape",
    "any attribute": "any",
    "any type attribute": "type",
    "array attribute": "array",
    "bool attribute": "bool",
    "constant vector/tensor attribute": "elements",
    "flat symbol reference attribute": "flat_symbol",
    "i1 dense array attribute": "bool_array",
    "string array attribute": "strs",
    "string attribute": "str",
    "symbol ref array attribute": "symbols",
    "symbol reference attribute": "symbol",
    "tensorflow shape attribute array": "shapes",
    "tensorflow symbol ref array attribute": "functions",
    "type array attribute": "types",
    "unit attribute": "unit",
    # Those of `tfl`.
    "32-bit signless integer attribute": "i32",
    "Flatbuffer external buffer metadata.": "external_buffer",
    "Tensor type attribute": "tensor_type",
    "lstm_kernel_type whose value is mlir::TFL::LSTMKernelType::BASIC": "kernel(BASIC)",
    "lstm_kernel_type whose value is mlir::TFL::LSTMKernelType::FULL": "kernel(FULL)",
    "mirror_pad_enum": "mirror_pad",
}


def element(description: str) -> str:
    if description not in ELEMENTS and (sized := re.fullmatch(r"(\d+)-bit (.*)", description)):
        return SIZED[sized[2]] + sized[1]
    return ELEMENTS.get(description, description)


def type_constraint(description: str) -> str:
    if description == "any type":
        return "any"
    found = re.fullmatch(r"(0D )?tensor of (.*) values", description)
    assert found, description
    elements = "|".join(map(element, found[2].split(" or ")))
    return "tensor" if elements == "any" else ("scalar " if found[1] else "") + elements


def attr_constraint(description: str) -> str:
    if cases := re.fullmatch("string attribute whose value is (.*)", description):
        return f"enum({cases[1].replace(', or ', '|')})"
    if bounded := re.fullmatch(r"(.*) whose minimum value is (-?\d+)", description):
        return f"{attr_constraint(bounded[1])} & min({bounded[2]})"
    if counted := re.fullmatch(r"(.*) with at least (\d+) elements", description):
        return f"{attr_constraint(counted[1])} & min_count({counted[2]})"
    if bounded := re.fullmatch(r"(.*) whose maximum value is (-?\d+)", description):
        return f"{attr_constraint(bounded[1])} & max({bounded[2]})"
    if counted := re.fullmatch(r"(.*) whose size is at most (\d+)", description):
        return f"{attr_constraint(counted[1])} & max_count({counted[2]})"
    if signed := re.fullmatch(
        r"(.*attribute) whose value is (positive|non-negative|false)", description
    ):
        return f"{attr_constraint(signed[1])} & {signed[2].replace('-', '_')}"
    return ATTRIBUTES[description]


LITE_CHOICES = {
    "any type": "anything",
    "none type": "none",
    "stateful tensor": "state",
    "tensor of any integer type": "int",
}
LITE_ELEMENTS = {
    "1-bit signless integer": "bool",
    "32/64-bit signless integer": "i32_64",
    "TFLite quint8 type": "quint8",
    "TFLite string type": "string",
    "any type": "any",
    "bfloat16 type": "bf16",
    "complex type with 32-bit float elements": "c64",
    "complex type with 64-bit float elements": "c128",
    "resource": "resource",
}


def lite_element(description: str) -> str:
    if quantized := re.fullmatch(r"Q(U?)I(\d+) type", description):
        return f"q{'u' if quantized[1] else 'i'}{quantized[2]}"
    return LITE_ELEMENTS.get(description) or element(description.replace("signless ", ""))


def lite_constraint(description: str) -> str:
    """In the names of `tflite/src/constraints.rs`."""

    def choice(text: str) -> str:
        if found := re.fullmatch(r"(\dD )?tensor of (.*) values", text):
            return (found[1] or "") + "|".join(map(lite_element, found[2].split(" or ")))
        return LITE_CHOICES[text]

    choices = re.split(r"(?<= values) or ", description.removeprefix("variadic of "))
    return " / ".join(map(choice, choices))
