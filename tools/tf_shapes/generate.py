"""Finds the ops whose result shapes follow a simple rule, by probing TensorFlow.

Run with a Python that has TensorFlow:

    python tools/tf_shapes/generate.py > crates/dialects/tensorflow/src/tf/shapes/rules.txt

`rules.rs`, next to that file, describes the rules. One is kept only if it holds for every
probed rank, for a second value of each attribute, and on random operand shapes.
"""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session

Shape = list[int | None] | None
Attrs = dict[str, Any]
AttrValue = tf.compat.v1.AttrValue

SIZES: list[int | None] = [101, 103, 107, 109, 113]
RANDOM_WALKS = 16
ATTR_SHAPE: list[int | None] = [127, 131]


def sample_values(attr: Any) -> list[Any]:
    """A plausible value for the attribute, then others that might change the shapes."""
    least = max(attr.minimum, 1)
    allowed = attr.allowed_values.list
    dtype = next((t for t in (1, 3, 9) if not allowed.type or t in allowed.type), None)
    dtype = dtype or allowed.type[0]
    shape = tf.TensorShape(ATTR_SHAPE).as_proto()
    function = {"name": "f"}
    samples: dict[str, list[Attrs]] = {
        "type": [{"type": dtype}],
        "bool": [{"b": False}, {"b": True}],
        "int": [{"i": least}, {"i": least + 1}],
        "float": [{"f": 0.5}, {"f": 2.0}],
        "string": [{"s": text} for text in allowed.s or [b"a", b"NCHW"]],
        "shape": [{"shape": shape}],
        "func": [{"func": function}],
        "list(type)": [{"list": {"type": [dtype] * least}}],
        "list(shape)": [{"list": {"shape": [shape] * least}}],
        "list(int)": [{"list": {"i": sizes}} for sizes in ([1, 1, 1, 1], [1, 2, 2, 1], [2])],
        "list(func)": [{"list": {"func": [function] * least}}],
    }
    values = [AttrValue(**fields) for fields in samples.get(attr.type, [{"list": {}}])]
    if attr.HasField("default_value") and attr.type != "shape":
        others = [value for value in values if value != attr.default_value]
        return [attr.default_value, *(others if "type" not in attr.type else [])]
    return values


def dtypes_of(arg: Any, attrs: Attrs) -> list[int]:
    if arg.type_list_attr:
        return list(attrs[arg.type_list_attr].list.type)
    dtype = attrs[arg.type_attr].type if arg.type_attr else arg.type
    count = attrs[arg.number_attr].i if arg.number_attr else 1
    return [dtype + 100 * arg.is_ref] * count


def is_list(arg: Any) -> bool:
    return bool(arg.number_attr or arg.type_list_attr)


class Probe:
    """One op with one set of attributes."""

    def __init__(self, op_def: Any, attrs: Attrs) -> None:
        self.op_def, self.attrs, self.graph = op_def, attrs, tf.Graph()
        self.dtypes = [dtype for arg in op_def.input_arg for dtype in dtypes_of(arg, attrs)]
        self.inputs: dict[str, Any] = {}
        lists = [index for index, arg in enumerate(op_def.input_arg) if is_list(arg)]
        self.fixed_inputs = lists[0] if lists else len(self.dtypes)

    def input(self, dtype: int, shape: Shape) -> Any:
        key = f"{dtype} {shape}"
        if key not in self.inputs:
            attrs = {
                "dtype": AttrValue(type=dtype % 100),
                "shape": AttrValue(shape=tf.TensorShape(shape).as_proto()),
            }
            kind = "VariableV2" if dtype > 100 else "Placeholder"
            self.inputs[key] = self.graph.create_op(kind, [], attrs=attrs).outputs[0]
        return self.inputs[key]

    def run(self, shapes: dict[int, Shape]) -> list[Shape] | None:
        """The result shapes when all other inputs are unranked; None if TensorFlow objects."""
        try:
            inputs = [self.input(t, shapes.get(index)) for index, t in enumerate(self.dtypes)]
            op = self.graph.create_op(self.op_def.name, inputs, attrs=self.attrs)
        except (ValueError, TypeError, tf.errors.OpError):
            return None
        return [None if x.shape.rank is None else x.shape.as_list() for x in op.outputs]

    def rules(self) -> list[str] | None:
        base = self.run({})
        if base is None:
            return None
        trials = []
        for index in range(self.fixed_inputs):
            runs = [(SIZES[:rank], self.run({index: SIZES[:rank]})) for rank in range(1, 6)]
            trials.append([(shape, results) for shape, results in runs if results])
        crossed = self.run({0: [2, 1, 1], 1: [1, 3]}) if self.fixed_inputs == 2 else None
        rules = []
        for result, shape in enumerate(base):
            seen = [[(given, got[result]) for given, got in runs] for runs in trials]
            broadcasts = crossed is not None and crossed[result] == [2, 1, 3]
            rules.append("&" if broadcasts and shape is None else rule_for(shape, seen))
        return rules

    def random_runs(self) -> Iterator[tuple[dict[int, Shape], list[Shape]]]:
        """Gives shapes to more and more operands, keeping those that TensorFlow accepts."""
        rng = random.Random(0)
        for _ in range(RANDOM_WALKS):
            given: dict[int, Shape] = {}
            for index in rng.sample(range(len(self.dtypes)), min(len(self.dtypes), 6)):
                for rank in rng.sample([1, 2, 2, 3, 4], 4):
                    shape: Shape = [rng.choice([1, 2, 2, 3, 3]) for _ in range(rank)]
                    if results := self.run(given | {index: shape}):
                        given[index] = shape
                        yield given, results
                        break


def holds(rule: str, given: dict[int, Shape], actual: Shape) -> bool:
    """Whether TensorFlow knows everything that the rule claims."""
    if rule.startswith("="):
        claims = [given.get(int(index)) for index in rule[1:].split(",")]
        return all(claim is None or claim == actual for claim in claims)
    if not rule.startswith("["):
        return True
    sizes = [size for size in rule[1:-1].split(",") if size]
    if actual is None or len(actual) != len(sizes):
        return False
    for size, found in zip(sizes, actual, strict=True):
        for source in size.split("|"):
            index, _, axis = source.partition(".")
            shape = given.get(int(index)) if axis else None
            if shape and shape[int(axis) : int(axis) + 1] not in ([], [found]):
                return False
            if source.isdigit() and int(source) != found:
                return False
    return True


Seen = Sequence[Sequence[tuple[list[int | None], Shape]]]


def rule_for(base: Shape, seen: Seen) -> str:
    if base == ATTR_SHAPE:
        return "@"
    if base is None:
        like = [i for i, runs in enumerate(seen) if runs and all(a == b for a, b in runs)]
        return "=" + ",".join(map(str, like)) if like else "*"
    sizes = [
        str(size) if size is not None else "|".join(sources(axis, seen)) or "?"
        for axis, size in enumerate(base)
    ]
    return f"[{','.join(sizes)}]"


def sources(axis: int, seen: Seen) -> Iterator[str]:
    """The axes of inputs whose size always shows up as the size of `axis`."""
    for index, runs in enumerate(seen):
        for source in range(len(runs[0][0]) if runs else 0):
            if all(got and got[axis : axis + 1] == [given[source]] for given, got in runs):
                yield f"{index}.{source}"


def line_for(op_def: Any) -> str | None:
    samples = {attr.name: sample_values(attr) for attr in op_def.attr}
    usual = {name: values[0] for name, values in samples.items()}
    probe = Probe(op_def, usual)
    rules = probe.rules()
    if not rules or set(rules) == {"*"} or any(map(is_list, op_def.output_arg)):
        return None
    for name, values in samples.items():
        for value in values[1:]:
            other = Probe(op_def, usual | {name: value}).rules() or rules
            rules = [a if a == b else "*" for a, b in zip(rules, other, strict=True)]
    if any("=" in rule or "." in rule for rule in rules):
        for given, results in probe.random_runs():
            pairs = zip(rules, results, strict=True)
            rules = [rule if holds(rule, given, result) else "*" for rule, result in pairs]
    if "@" in rules and [attr.name for attr in op_def.attr if "shape" in attr.type] != ["shape"]:
        return None
    if set(rules) == {"*"} or any(str(size) in " ".join(rules) for size in ATTR_SHAPE):
        return None
    return f"{op_def.name} {' '.join(rules)}"


def main() -> None:
    print(f"# Generated by tools/tf_shapes/generate.py from TensorFlow {tf.__version__}.")
    tf.Graph().create_op("NoOp", [])  # Loads the registry once, before any fork.
    registry = op_def_pb2.OpList()
    registry.ParseFromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))
    for op_def in sorted(registry.op, key=lambda op_def: op_def.name):
        sys.stdout.flush()
        # Some shape functions abort on odd operands, so each op gets a process of its own.
        if os.fork() == 0:
            try:
                if line := line_for(op_def):
                    print(line, flush=True)
            finally:
                os._exit(0)
        os.wait()


if __name__ == "__main__":
    main()
