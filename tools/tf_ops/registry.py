"""Reads TensorFlow's op registry, and writes it in the form that `tf/registry/parse.rs` reads."""

from typing import Any

import numpy as np
from tensorflow.core.framework import op_def_pb2, types_pb2
from tensorflow.python.client import pywrap_tf_session

FIELDS = {"int": "i", "float": "f", "bool": "b", "string": "s", "type": "type", "shape": "shape"}


def load() -> dict[str, Any]:
    """Every OpDef, by name."""
    ops = op_def_pb2.OpList()
    ops.ParseFromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))
    return {op.name: op for op in ops.op if op.name.isidentifier()}


def type_name(number: int) -> str:
    return str(types_pb2.DataType.Name(number)).removeprefix("DT_").lower()


def literal(kind: str, value: Any) -> str | None:
    match kind:
        case "bool":
            return str(value).lower()
        case "float":
            return str(np.float32(value))
        case "string":
            return "'" + str(value.decode()).replace("\n", "\\n") + "'"
        case "type":
            return type_name(value) if value else None
        case "shape":
            return "*" if value.unknown_rank else str([dim.size for dim in value.dim])
    return str(value)


def default(attr: Any) -> str | None:
    if not attr.HasField("default_value"):
        return None
    if attr.type.startswith("list("):
        kind = attr.type[5:-1]
        items = getattr(attr.default_value.list, FIELDS.get(kind, kind))
        if items and kind not in FIELDS:
            return None
        return "[" + ", ".join(str(literal(kind, item)) for item in items) + "]"
    if attr.type not in FIELDS:
        return None
    return literal(attr.type, getattr(attr.default_value, FIELDS[attr.type]))


def argument(arg: Any) -> str:
    count = arg.number_attr and arg.number_attr + "*"
    types = arg.type_attr or arg.type_list_attr or type_name(arg.type)
    return f"{arg.name}: {'&' * arg.is_ref}{count}{types}"


def attribute(attr: Any) -> str:
    value = default(attr)
    return f"{attr.name}: {attr.type}" + (f" = {value}" if value else "")


def line(op: Any) -> str:
    inputs = ", ".join(map(argument, op.input_arg))
    outputs = ", ".join(map(argument, op.output_arg))
    attrs = ", ".join(map(attribute, op.attr))
    return f"{op.name} ({inputs}) ({outputs}) <{attrs}>" + " stateful" * bool(op.is_stateful)
