"""Writes the table of ops that XLA compiles for CPUs, from TensorFlow's kernel registry."""

import os
from collections import defaultdict
from pathlib import Path

# The kernels of the XLA_CPU device list their compile-time constants as host memory.
os.environ["TF_XLA_FLAGS"] = "--tf_xla_enable_xla_devices"

import tensorflow as tf  # noqa: E402
from tensorflow.python.framework import kernels, op_def_registry  # noqa: E402

TABLE = Path(__file__).parents[2] / "crates/passes/analysis/src/xla_kernels.txt"
HEADER = f"""\
# Generated from TensorFlow {tf.__version__} by tools/xla_ops/generate.py. Do not edit.
# An op, then `attribute=DataType numbers` that it allows, and `!input` for compile-time constants.
"""


def tensor_inputs(op: str) -> set[str]:
    """Handles and outputs may be in host memory too, but are not constants."""
    inputs = op_def_registry.get(op).input_arg
    return {arg.name for arg in inputs if arg.type != tf.resource.as_datatype_enum}


def main() -> None:
    # The first compilation registers XLA's kernels.
    tf.function(lambda x: x + 1, jit_compile=True)(tf.constant(1.0))
    allowed: dict[str, dict[str, set[int]]] = {}
    constants: dict[str, set[str]] = defaultdict(set)
    for kernel in kernels.get_all_registered_kernels().kernel:
        if kernel.device_type == "XLA_CPU":
            constants[kernel.op].update(set(kernel.host_memory_arg) & tensor_inputs(kernel.op))
        elif kernel.device_type == "XLA_CPU_JIT":
            types = allowed.setdefault(kernel.op, defaultdict(set))
            for constraint in kernel.constraint:
                types[constraint.name].update(constraint.allowed_values.list.type)
    lines = []
    for op, types in sorted(allowed.items()):
        words = [f"{name}={','.join(map(str, sorted(types[name])))}" for name in sorted(types)]
        words += [f"!{name}" for name in sorted(constants[op])]
        lines.append(" ".join([op, *words]) + "\n")
    TABLE.write_text(HEADER + "".join(lines))


if __name__ == "__main__":
    main()
