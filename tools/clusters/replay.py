"""`replay.py FOLDER MODEL` makes a zoo folder's calls on a SavedModel and prints the error."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf


def error(got: Any, golden: Any) -> float:
    """Relative to the largest golden value. Anything but floats must be equal."""
    if got.shape != golden.shape:
        return float("inf")
    if golden.dtype.kind != "f" or golden.size == 0:
        return 0.0 if np.array_equal(got.astype(golden.dtype), golden) else float("inf")
    worst = np.abs(got - golden).max() / max(np.abs(golden).max(), 1e-30)
    return float(np.nan_to_num(worst, nan=np.inf))


def main() -> None:
    folder, model = map(Path, sys.argv[1:])
    calls = json.loads((folder / "meta.json").read_text())["calls"]
    errors = []
    for case in range(len(list(folder.glob("in_*_0.npz")))):
        loaded = tf.saved_model.load(str(model))
        for number, signature in enumerate(calls):
            inputs = np.load(folder / f"in_{case}_{number}.npz")
            got = loaded.signatures[signature](**{k: tf.constant(v) for k, v in inputs.items()})
            for name, golden in np.load(folder / f"golden_{case}_{number}.npz").items():
                errors.append(error(np.asarray(got[name]), golden))
    print(max(errors))


if __name__ == "__main__":
    main()
