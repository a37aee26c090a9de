"""Checks XLA clustering and the MLRT lowering on whole models, against TensorFlow.

Run it with a Python that has TensorFlow. Each model is a folder as the zoo's `make` writes it: a
SavedModel in `model/`, `meta.json`, and `in_C_N.npz` with `golden_C_N.npz` for call N of case C.
It exits with 1 unless, for every model,

- the clustered model gives TensorFlow's values, and XLA did compile something;
- `mill-mlrt-pipeline` leaves a module that verifies and has no `tf` op;

and, over all models, tfmill clusters enough of the ops that TensorFlow's own clustering takes.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CLUSTER = ["-mill-mark-for-compilation", "-mill-outline-xla-clusters"]
AUTO_JIT = "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit --tf_xla_clustering_debug"
MIN_COVERAGE = 0.95
REPLAY = Path(__file__).with_name("replay.py")


def output(*command: str | Path, stdin: str | None = None) -> str:
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def replay(folder: Path, model: Path, environment: dict[str, str]) -> float:
    """The worst error of `model` on the folder's calls. XLA reads its flags once per process."""
    command: list[str | Path] = [sys.executable, REPLAY, folder, model]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stderr[-2000:], file=sys.stderr)
        return float("inf")
    return float(done.stdout.split()[-1])


def run_clustered(tfmill: Path, folder: Path, work: Path) -> tuple[float, int]:
    """The error after clustering, and the number of programs that XLA compiled."""
    text, model, dumps = work / "clustered.mlir", work / "clustered", work / "xla"
    output(tfmill, "opt", folder / "model", *CLUSTER, "-o", text)
    output(tfmill, "convert", text, "--to", "saved-model", "-o", model)
    error = replay(folder, model, {"XLA_FLAGS": f"--xla_dump_to={dumps}"})
    return error, len(list(dumps.glob("*cluster*before_optimizations.txt")))


def clustered_by_tensorflow(graph: Path) -> set[str]:
    """Nodes are at the left margin of the text, and those of the library further in."""
    nodes = re.findall(r'^node \{\n  name: "(.*?)"\n(.*?)^\}', graph.read_text(), re.M | re.S)
    return {name for name, rest in nodes if 'key: "_XlaCluster"' in rest}


def clustered_by_tfmill(tfmill: Path, graph: Path, work: Path) -> set[str]:
    translate = work / "tf-mlir-translate"
    if not translate.exists():
        translate.symlink_to(tfmill)
    places = ["-mlir-print-debuginfo", "-mlir-print-local-scope"]
    text = output(translate, "-graphdef-to-mlir", "-tf-graph-as-function", *places, graph)
    marked = output(tfmill, "opt", "-", CLUSTER[0], *places, stdin=text)
    return set(re.findall(r'_XlaCluster = .*"([^"]*)"\]\)$', marked, re.M))


def coverage(tfmill: Path, folder: Path, work: Path) -> tuple[int, int]:
    """Of the ops that TensorFlow clusters, how many tfmill does too, and how many there are."""
    dumps = work / "graphs"
    dumps.mkdir()
    replay(folder, folder / "model", {"TF_DUMP_GRAPH_PREFIX": str(dumps), "TF_XLA_FLAGS": AUTO_JIT})
    shared = total = 0
    for before in dumps.glob("before_mark_for_compilation*"):
        theirs = clustered_by_tensorflow(dumps / before.name.removeprefix("before_"))
        if theirs:
            shared += len(theirs & clustered_by_tfmill(tfmill, before, work))
            total += len(theirs)
    return shared, total


def tf_ops_after_mlrt(tfmill: Path, folder: Path) -> int:
    lowered = output(tfmill, "opt", folder / "model", "-mill-mlrt-pipeline")
    # Reading it back verifies it, and the generic form shows every op's name in quotes.
    generic = output(tfmill, "opt", "-", "-mlir-print-op-generic", stdin=lowered)
    dialects = re.findall(r'^\s*(?:%\S+ = )?"(\w+)\.[\w.]+"\(', generic, re.M)
    if "tf_mlrt" not in dialects:
        raise SystemExit(f"{folder}: the lowered module runs nothing")
    return sum(name not in ("builtin", "func", "mlrt", "tf_mlrt") for name in dialects)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release/tfmill"))
    parser.add_argument("--tolerance", type=float, default=1e-4)
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()
    tfmill = options.bin.resolve()

    print(f"{'model':24}{'error':>10}{'compiled':>10}{'coverage':>12}{'tf ops left':>13}")
    is_good, all_shared, all_total = True, 0, 0
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as work:
            error, compiled = run_clustered(tfmill, folder, Path(work))
            shared, total = coverage(tfmill, folder, Path(work))
        left = tf_ops_after_mlrt(tfmill, folder)
        row = f"{folder.name:24}{error:10.1e}{compiled:10}{f'{shared}/{total}':>12}{left:13}"
        print(row, flush=True)
        is_good &= error <= options.tolerance and compiled > 0 and left == 0
        all_shared, all_total = all_shared + shared, all_total + total
    share = all_shared / max(all_total, 1)
    print(f"tfmill clusters {all_shared} of TensorFlow's {all_total} ops: {share:.1%}")
    return 0 if is_good and share >= MIN_COVERAGE else 1


if __name__ == "__main__":
    sys.exit(main())
