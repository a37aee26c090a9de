import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLE = REPOSITORY / "examples/tiny_cnn"


def command(*arguments, **options):
    """Runs the command that the package brings."""
    line = [sys.executable, "-m", "tfmill", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, check=False, **options)


def litert(model, *arrays):
    """The first output of the first signature. Integers go in and come out as real numbers."""
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=model)
    runner = interpreter.get_signature_runner(next(iter(interpreter.get_signature_list())))
    inputs = {}
    for (name, details), array in zip(
        sorted(runner.get_input_details().items()), arrays, strict=True
    ):
        (scale, zero), dtype = details["quantization"], details["dtype"]
        limits = np.iinfo(dtype) if scale else None
        steps = np.clip(np.round(array / scale + zero), limits.min, limits.max) if scale else array
        inputs[name] = steps.astype(dtype)
    name, result = next(iter(runner(**inputs).items()))
    scale, zero = runner.get_output_details()[name]["quantization"]
    return (result.astype(np.float32) - zero) * scale if scale else result


def rms_error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


@pytest.fixture
def images():
    return np.random.default_rng(0).normal(size=(16, 1, 8, 8, 3)).astype(np.float32)
