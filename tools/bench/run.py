"""Times tfmill beside TensorFlow, in turn. Run it with a Python that has TensorFlow from pip.

tfmill is timed as a whole process. TensorFlow runs in a process of its own too, but is timed from
after its import. Times are the best of several runs, and memory is the peak resident size.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from inputs import MODELS, PIPELINES

WORKER = Path(__file__).with_name("in_tensorflow.py")


@dataclass(order=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str | Path]) -> Cost:
    """A command that prints a number has timed itself."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        printed = process.stdout.read().split()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(
        float(printed[-1]) if printed else time.perf_counter() - start, usage.ru_maxrss / 1024
    )


def compare(name: str, ours: list[str | Path], theirs: list[str | Path], runs: int) -> float:
    pairs = [(measure(ours), measure([sys.executable, WORKER, *theirs])) for _ in range(runs)]
    own, peer = (min(costs) for costs in zip(*pairs, strict=True))
    ratio = peer.seconds / own.seconds
    print(
        f"| {name} | {own.seconds:.3f} s | {peer.seconds:.2f} s | {ratio:.0f} "
        f"| {own.megabytes:.0f} | {peer.megabytes:.0f} |",
        flush=True,
    )
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*PIPELINES, *MODELS])
    parser.add_argument("--bin", type=Path, default=Path("target/release/tfmill"))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--functions", type=int, default=1000, help="of about 100 ops each")
    options = parser.parse_args()
    if unknown := set(options.names) - {*PIPELINES, *MODELS}:
        parser.error(f"no workload {unknown.pop()}; there are {', '.join([*PIPELINES, *MODELS])}")

    print("| Workload | tfmill | TensorFlow | Ratio | Memory, MB | TensorFlow's |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = []
    for name in options.names:
        with tempfile.TemporaryDirectory() as scratch:
            source, result = Path(scratch, "source"), Path(scratch, "result")
            if name in PIPELINES:
                measure(
                    [sys.executable, WORKER.with_name("inputs.py"), source, str(options.functions)]
                )
                passes = PIPELINES[name]
                ours = [options.bin, "opt", source, *(f"-{x}" for x in passes), "-o", result]
                theirs: list[str | Path] = ["opt", source, result, ",".join(passes)]
            else:
                measure([sys.executable, WORKER, "export", name, source])
                ours = [
                    options.bin,
                    "convert",
                    source,
                    "--signature",
                    "serving_default",
                    "--to",
                    "tflite",
                    "-o",
                    result,
                ]
                theirs = ["convert", source, result]
            ratios.append(compare(name, ours, theirs, options.runs))
    print(f"| Geometric mean | | | {math.prod(ratios) ** (1 / len(ratios)):.0f} | | |")


if __name__ == "__main__":
    main()
