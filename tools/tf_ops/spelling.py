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
    return ATTRIBUTES[description]
