"""Converts seeded random graphs, and compares LiteRT on each file with TensorFlow on its source.

Run it with a Python that has TensorFlow and LiteRT. It exits with 1 if any file fails to run or
gives a wrong value. Graphs that tfmill refuses are counted, and are not failures.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from steps import STEPS, Dice

TOLERANCE = 1e-4
MAX_RANK = 5


def draw(seed: int) -> tuple[Any, Any, Any]:
    """A graph from `x` to `y`, an input for it, and TensorFlow's output."""
    dice = Dice(seed)
    shape = [dice.pick(1, 2, 3, 3, 4, 5) for _ in range(dice.pick(2, 3, 4, 4, 4, 5))]
    stated = [None if dice.between(0, 3) == 0 else size for size in shape[:-1]] + shape[-1:]
    with tf.Graph().as_default() as graph:
        x = y = tf.compat.v1.placeholder(tf.float32, stated, name="x")
        while len(dice.earlier) < 6:
            dice.earlier.append(y)
            try:
                candidate = dice.pick(*STEPS)(dice, y)
            except (ValueError, TypeError, IndexError, tf.errors.OpError):
                dice.earlier.pop()
                continue
            if candidate.shape.rank in range(1, MAX_RANK + 1) and 0 not in candidate.shape:
                y = candidate
        y = tf.identity(y, name="y")
        given = dice.normal(*shape)
        with tf.compat.v1.Session() as session:
            return graph.as_graph_def(), given, session.run(y, {x: given})


def judge(seed: int, binary: str, folder: Path) -> tuple[str, str]:
    try:
        graph, given, wanted = draw(seed)
    except tf.errors.OpError:
        return "invalid", ""
    if wanted.size == 0 or not np.isfinite(wanted).all():
        return "invalid", ""
    source, file = folder / f"{seed}.pb", folder / f"{seed}.tflite"
    source.write_bytes(graph.SerializeToString())
    command = [binary, "convert", str(source), "--input", "x", "--output", "y", "-o", str(file)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        return "refused" if result.returncode == 1 else "crashed", result.stderr.strip()
    try:
        found = Interpreter(str(file)).get_signature_runner()(x=given)["y"]
    except (RuntimeError, ValueError) as error:
        return "unrunnable", str(error)
    if found.shape != wanted.shape:
        return "wrong", f"shape {found.shape}, not {wanted.shape}"
    distance = np.abs(found - wanted).max() / max(np.abs(wanted).max(), 0.01)
    return ("right", "") if distance <= TOLERANCE else ("wrong", f"error {distance:.2g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/tfmill")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="a folder for the graphs and files")
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for seed in range(arguments.first, arguments.first + arguments.count):
            verdict, detail = judge(seed, arguments.bin, folder)
            verdicts[verdict] += 1
            if detail:
                print(f"seed {seed}: {verdict}: {detail}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    sys.exit(any(verdicts[verdict] for verdict in ["crashed", "unrunnable", "wrong"]))


if __name__ == "__main__":
    main()
