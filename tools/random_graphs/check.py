"""Converts seeded random graphs, and compares each result in its consumer with TensorFlow.

Run it with a Python that has TensorFlow and LiteRT. Each graph goes to `.tflite`, and to one other
target or quantization scheme in turn. It exits with 1 if any result fails to run or gives a wrong
value. Graphs that tfmill refuses, or whose rounding it warns of, are counted and are not failures.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

# On some processors TensorFlow uses oneDNN, whose fusions can give wrong values.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"

import numpy as np
import tensorflow as tf
from modes import MODES, Mode
from steps import STEPS, Dice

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
            # TensorFlow aborts on an empty transform.
            for op in graph.get_operations():
                if "FFT" not in op.type:
                    continue
                signal, *lengths = session.run([*op.inputs], {x: given})
                if signal.size == 0 or not all(length.all() for length in lengths):
                    raise tf.errors.InvalidArgumentError(None, op, "nothing to transform")
            return graph.as_graph_def(), given, session.run(y, {x: given})


def judge(binary: Path, source: Path, mode: Mode, given: Any, wanted: Any) -> tuple[str, str]:
    result = source.with_suffix(mode.suffix)
    command = [str(binary), *mode.command.split(), source.name, "--input", "x", "--output", "y"]
    done = subprocess.run(
        [*command, "-o", result.name],
        cwd=source.parent,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        return "refused" if done.returncode == 1 else "crashed", " ".join(done.stderr.split())
    try:
        found = mode.consume(result, given, wanted.ndim)
    except (RuntimeError, ValueError, tf.errors.OpError) as error:
        return "unrunnable", " ".join(str(error).split())[:400]
    if found.shape != wanted.shape:
        return "wrong", f"shape {found.shape}, not {wanted.shape}"
    distance = mode.error(found, wanted)
    if distance <= mode.limit:
        return "right", ""
    return "warned of" if "warning" in done.stderr else "wrong", f"error {distance:.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/tfmill"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--mode", action="append", choices=list(MODES), help="for every graph")
    parser.add_argument("--keep", type=Path, help="a folder for the graphs and files")
    arguments = parser.parse_args()
    verdicts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    first, *others = MODES
    for seed in range(arguments.first, arguments.first + arguments.count):
        try:
            graph, given, wanted = draw(seed)
        except tf.errors.OpError:
            continue
        if wanted.size == 0 or not np.isfinite(wanted).all():
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folder = arguments.keep or Path(scratch)
            folder.mkdir(exist_ok=True)
            (folder / f"{seed}.pb").write_bytes(graph.SerializeToString())
            np.savez(folder / "inputs.npz", x=given)
            np.savez(folder / "samples.npz", x=given[np.newaxis])
            for name in arguments.mode or [first, others[seed % len(others)]]:
                verdict, detail = judge(
                    arguments.bin.resolve(), folder / f"{seed}.pb", MODES[name], given, wanted
                )
                verdicts[name][verdict] += 1
                if detail:
                    print(f"seed {seed}, {name}: {verdict}: {detail}", flush=True)
    for name, counts in sorted(verdicts.items()):
        print(f"{name}:", ", ".join(f"{n} {verdict}" for verdict, n in counts.most_common()))
    sys.exit(
        any(counts.keys() & {"crashed", "unrunnable", "wrong"} for counts in verdicts.values())
    )


if __name__ == "__main__":
    main()
