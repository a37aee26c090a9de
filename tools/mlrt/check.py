"""Lowers models of the zoo to MLRT, runs them, and compares with TensorFlow's values.

Each model is a folder as the zoo's `make` writes it. The first call of each case is made, since
`tfmill run` keeps no state between calls. It needs NumPy, and exits with 1 unless all agree.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# The ops whose counts show which passes a model has exercised.
FEATURES = {
    "streams": "mlrt.async(",
    "while": "mlrt.while ",
    "async while": "tf_mlrt.async_while ",
    "map_fn": "tf_mlrt.map_fn(",
    "await_all": "tf_mlrt.await_all ",
}


def agrees(found: Path, golden: Path, tolerance: float) -> bool:
    """Floats may differ by a part of the largest golden value, and other arrays not at all."""
    got, wanted = np.load(found), np.load(golden)
    if sorted(got) != sorted(wanted):
        return False
    for name, expected in wanted.items():
        if (got[name].shape, got[name].dtype.kind) != (expected.shape, expected.dtype.kind):
            return False
        if expected.dtype.kind == "f":
            limit = tolerance * np.abs(expected).max(initial=0)
            if not np.allclose(got[name], expected, rtol=0, atol=limit):
                return False
        elif not np.array_equal(got[name], expected):
            return False
    return True


def check(options: argparse.Namespace, folder: Path, work: Path) -> bool:
    lowered, outputs = work / "lowered.mlir", work / "outputs.npz"
    pipeline = f"-mill-mlrt-pipeline=cost-threshold={options.cost_threshold}"
    meta = json.loads((folder / "meta.json").read_text())
    source = folder / meta["source"]
    if source.is_file():
        # A bare GraphDef has no signature.
        outputs_of = [f"--output={name}" for name in meta["outputs"]["serving_default"]]
        convert = [options.bin, "convert", source, *outputs_of, "--to", "saved-model"]
        source = work / "model"
        subprocess.run([*convert, "-o", source], check=True, capture_output=True)
    subprocess.run([options.bin, "opt", source, pipeline, "-o", lowered], check=True)
    if (folder / "model/assets").is_dir():
        shutil.copytree(folder / "model/assets", work / "assets")

    signature = meta["calls"][0]
    results = []
    for inputs in sorted(folder.glob("in_*_0.npz")):
        command = [options.bin, "run", lowered, "--signature", signature, "--inputs", inputs]
        subprocess.run([*command, "-o", outputs], check=True, stdout=subprocess.DEVNULL)
        golden = inputs.with_name(inputs.name.replace("in_", "golden_"))
        results.append(agrees(outputs, golden, options.tolerance))

    text = lowered.read_text()
    counts = "".join(f"{text.count(op):13}" for op in FEATURES.values())
    print(f"{folder.name:26}{f'{sum(results)}/{len(results)}':>6}{counts}", flush=True)
    return bool(results) and all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/tfmill"))
    parser.add_argument("--tolerance", type=float, default=1e-4)
    parser.add_argument("--cost-threshold", type=int, default=1024)
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()

    print(f"{'model':26}{'cases':>6}" + "".join(f"{name:>13}" for name in FEATURES), flush=True)
    passed = 0
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as work:
            try:
                passed += check(options, folder, Path(work))
            except subprocess.CalledProcessError as error:
                print(f"{folder.name:26}`tfmill {error.cmd[1]}` failed", flush=True)
    print(f"{passed} passed, {len(options.folders) - passed} failed")
    return 0 if passed == len(options.folders) else 1


if __name__ == "__main__":
    sys.exit(main())
