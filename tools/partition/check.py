"""Converts each model with and without `--devices`, and runs both files in LiteRT.

It exits with 1 unless the values agree, the metadata has a device and its cost for every operator,
and some operator is on the first device. Run it with a Python that has LiteRT.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from flatbuffers import flexbuffers

TOLERANCE = 1e-4
DYNAMIC_SIZE = 8


def outputs(file: Path) -> list[Any]:
    """Of every signature, on seeded inputs. Integers are zeros, which index any table."""
    interpreter, random = Interpreter(str(file)), np.random.default_rng(0)
    found = []
    for signature in sorted(interpreter.get_signature_list()):
        runner = interpreter.get_signature_runner(signature)
        inputs = {}
        for name, tensor in sorted(runner.get_input_details().items()):
            shape = [DYNAMIC_SIZE if size < 0 else size for size in tensor["shape_signature"]]
            values = random.normal(size=shape) * (tensor["dtype"] == np.float32)
            inputs[name] = np.asarray(values).astype(tensor["dtype"])
        found += [value for _, value in sorted(runner(**inputs).items())]
    return found


def error(got: Any, wanted: Any) -> float:
    if got.shape != wanted.shape:
        return float("inf")
    difference = np.abs(got.astype(np.float64) - wanted).max(initial=0)
    return float(np.nan_to_num(difference / np.abs(wanted).max(initial=1e-30), nan=np.inf))


def devices(file: Path) -> Counter[str]:
    model = schema.ModelT.InitFromPackedBuf(file.read_bytes(), 0)
    (entry,) = [entry for entry in model.metadata if entry.name == b"tfmill_devices"]
    subgraphs = flexbuffers.Loads(bytes(model.buffers[entry.buffer].data))
    assert [len(ops) for ops in subgraphs] == [len(s.operators or []) for s in model.subgraphs]
    assert all(op["device"] in op["costs"] for ops in subgraphs for op in ops)
    return Counter(op["device"] for ops in subgraphs for op in ops)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/tfmill"))
    parser.add_argument("--devices", default="GPU,CPU")
    parser.add_argument("models", nargs="+", type=Path)
    options = parser.parse_args()

    is_good = True
    for model in options.models:
        with tempfile.TemporaryDirectory() as work:
            plain, divided = Path(work, "plain.tflite"), Path(work, "divided.tflite")
            for file, flags in [(plain, []), (divided, ["--devices", options.devices])]:
                command = [options.bin, "convert", model, "-o", file, *flags]
                subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
            pairs = zip(outputs(divided), outputs(plain), strict=True)
            worst, counts = max(error(*pair) for pair in pairs), devices(divided)
        print(f"{model}: error {worst:.1e}, {dict(counts)}", flush=True)
        is_good &= worst <= TOLERANCE and counts[options.devices.split(",")[0]] > 0
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
