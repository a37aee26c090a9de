"""The ways to convert a graph from `x` to `y`, each with the program that runs the result."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from tensorflow.compiler.tf2xla.python import xla

# An output that is all but zero is compared absolutely.
SMALLEST_SCALE = 0.01


def in_litert(file: Path, x: Any, _rank: int) -> Any:
    return Interpreter(str(file)).get_signature_runner()(x=x)["y"]


def as_graph(file: Path, x: Any, _rank: int) -> Any:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(file.read_bytes()), name="")
        return session.run("y:0", {"x:0": x})


def as_saved_model(folder: Path, x: Any, _rank: int) -> Any:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        loaded = tf.compat.v1.saved_model.load(session, ["serve"], str(folder))
        signature = loaded.signature_def["serving_default"]
        return session.run(signature.outputs["y"].name, {signature.inputs["x"].name: x})


def in_xla(file: Path, x: Any, rank: int) -> Any:
    options = {"Tout": [tf.float32], "Sout": [[None] * rank], "platforms": ["CPU"], "version": 9}
    return xla.call_module([x], module=file.read_bytes(), **options)[0].numpy()


def as_arrays(file: Path, _x: Any, _rank: int) -> Any:
    return np.load(file)["y"]


def largest_error(found: Any, wanted: Any) -> float:
    return np.abs(found - wanted).max() / max(np.abs(wanted).max(), SMALLEST_SCALE)


def rms_error(found: Any, wanted: Any) -> float:
    return np.sqrt(np.mean((found - wanted) ** 2) / max(np.mean(wanted**2), SMALLEST_SCALE**2))


@dataclass
class Mode:
    command: str
    suffix: str
    consume: Callable[[Path, Any, int], Any]
    limit: float = 1e-4
    error: Callable[[Any, Any], float] = largest_error


def quantized(scheme: str, limit: float, suffix: str = ".tflite") -> Mode:
    samples = " --calibration samples.npz" if scheme.startswith("int") else ""
    consume = in_litert if suffix == ".tflite" else in_xla
    return Mode(
        f"convert --quantize {scheme}{samples}", f".{scheme}{suffix}", consume, limit, rms_error
    )


# The limits are those of `tfmill verify`.
MODES = {
    "tflite": Mode("convert", ".tflite", in_litert),
    "graphdef": Mode("convert", ".frozen.pb", as_graph),
    "saved-model": Mode("convert --to saved-model", ".saved", as_saved_model),
    "stablehlo": Mode("convert", ".mlirbc", in_xla),
    "run": Mode("run --inputs inputs.npz", ".npz", as_arrays),
    "float16": quantized("float16", 0.005),
    "dynamic": quantized("dynamic", 0.05),
    "int8": quantized("int8", 0.15),
    "int16": quantized("int16", 0.15),
    "stablehlo-int8": quantized("int8", 0.15, ".mlirbc"),
}
