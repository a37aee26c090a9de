"""Exports small JAX functions, converts each artifact, and compares the results with JAX's own.

Run it with a Python that has JAX, TensorFlow and LiteRT. Each function is exported with fixed
shapes and, where JAX can, with a dynamic first axis, for an old and a new version of StableHLO.
The `.tflite` file runs in LiteRT, and the artifact that tfmill writes back runs in XLA. The
source also goes through `tfmill run`.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from jax import lax
from jaxlib.mlir.dialects import stablehlo
from tensorflow.compiler.tf2xla.python import xla

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(3, 6, 5, 4)).astype(np.float32)
IDS = np.array([[2, -1], [0, 9], [1, 1]], np.int32)
TARGET_VERSIONS = ["1.1.0", stablehlo.get_current_version()]
NHWC = ("NHWC", "HWIO", "NHWC")
TOLERANCE = 1e-4


def w(*shape: int) -> Any:
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def window(x: Any, initial: float, combine: Any, padding: Any, **more: Any) -> Any:
    return lax.reduce_window(x, initial, combine, (1, 3, 2, 1), (1, 2, 1, 1), padding, **more)


def ints(x: Any) -> Any:
    return (x * 1000).astype(jnp.int32)


# Each takes X and IDS.
FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "activations": lambda x, _: jax.nn.silu(x) + jax.nn.softplus(x) * jax.nn.elu(x),
    "exact_gelu": lambda x, _: jax.nn.gelu(x, approximate=False),
    "functions": lambda x, _: (
        jax.scipy.special.erf(x) + jnp.cbrt(x) + jnp.tan(x / 9) + jnp.arctan(x)
    ),
    "rounding": lambda x, _: lax.round(x * 2) + jnp.round(x) + x % 0.7 + jnp.clip(x, -1, 1),
    "integers": lambda x, _: ints(x) // 7 + (ints(x) >> 2 | ints(x) << 3 & 77) + ints(x) % 5,
    "logic": lambda x, _: jnp.where((x > 0) ^ (x < 1), x, 2.0) + (x > 2).any(1, keepdims=True),
    "softmax": lambda x, _: jax.nn.softmax(x, 1) + jax.nn.log_softmax(x) + jax.nn.softmax(x),
    "layer_norm": lambda x, _: jax.nn.standardize(x) * w(4) + x.var((1, 2), keepdims=True),
    "extremes": lambda x, _: x.argmax(1)[:, :5] + x.argmin(-1)[:, :5, :4] + x.min(2)[:, :5],
    "scans": lambda x, _: x.cumsum(1) + lax.cumprod(x, 2, reverse=True) + lax.cummax(x, 3),
    "sorting": lambda x, _: jnp.sort(x, 1) + jnp.argsort(x, 2) + jnp.sort(x, descending=True),
    "top_k": lambda x, _: sum(lax.top_k(x, 2)),
    "attention": lambda x, _: jnp.einsum("bthd,bshd->bhts", x, x) @ x.swapaxes(1, 2),
    "dense": lambda x, _: jnp.tensordot(x, w(5, 4, 3), 2) @ w(3),
    "convolution": lambda x, _: lax.conv_general_dilated(
        x, w(3, 2, 4, 2), (2, 1), "SAME", None, (1, 2), NHWC
    ),
    "channels_first": lambda x, _: lax.conv(x, w(2, 6, 2, 3), (1, 2), "VALID"),
    "depthwise": lambda x, _: lax.conv_general_dilated(
        x, w(3, 3, 1, 8), (1, 1), [(2, 0), (0, -1)], None, None, NHWC, 4
    ),
    "grouped": lambda x, _: lax.conv_general_dilated(
        x, w(1, 3, 2, 6), (1, 1), "SAME", None, None, NHWC, 2
    ),
    "one_axis": lambda x, _: lax.conv(x[..., 0], w(2, 6, 3), (2,), "SAME"),
    "transposed": lambda x, _: lax.conv_transpose(x, w(3, 3, 4, 2), (2, 2), "SAME"),
    "pooling": lambda x, _: (
        window(x, -np.inf, lax.max, "SAME") + window(x, 0.0, lax.add, "SAME") / 6
    ),
    "dilated_window": lambda x, _: window(
        x, np.inf, lax.min, "VALID", window_dilation=(1, 2, 2, 1)
    ),
    "slices": lambda x, _: jnp.concatenate([x[:, ::2, ::-1], x[:, -2:], jnp.roll(x, 1, 2)], 1),
    "padding": lambda x, _: lax.pad(x, 2.0, [(0, 0, 0), (1, -2, 1), (0, 1, 2), (-1, 0, 0)]),
    "reshapes": lambda x, _: jnp.tile(x.reshape(x.shape[0], 4, -1), (2, 1, 2)).T,
    "triangle": lambda x, _: jnp.tril(x) + jnp.arange(x.shape[0])[:, None, None, None],
    "embedding": lambda x, i: jnp.asarray(w(7, 4))[i] + x[:, :2, 0],
    "taking": lambda x, i: jnp.take(x, i, 2, mode="clip") + x[:, i[0], i[2]].sum(),
    "along_axis": lambda x, i: jnp.take_along_axis(x, i[:, :, None, None] % 6, 1),
    "batched_windows": lambda x, i: jax.vmap(lambda y, j: lax.dynamic_slice(y, (*j, 0), (2, 3, 4)))(
        x, i
    ),
    "updates": lambda x, i: lax.dynamic_update_slice(x, x[:, :2, :2] * 3, (0, *i[1], 0)),
    "scatters": lambda x, i: (
        x.at[:, i[:2].ravel()].add(1.5).at[:, 1, i[0]].set(7.0).at[:, :, i[1]].max(0.5)
    ),
    "segments": lambda x, i: jax.ops.segment_sum(x, i[:, 0], 3) + jax.nn.one_hot(i[0, 0], 4),
    "resize": lambda x, _: jax.image.resize(x, (x.shape[0], 9, 3, 4), "bilinear"),
    "loop": lambda x, i: lax.fori_loop(0, i[0, 0], lambda k, y: y * 0.5 + k, x),
    "scan": lambda x, _: lax.scan(lambda h, y: (jnp.tanh(h + y), h), x[:, 0], x.swapaxes(0, 1))[1],
    "branches": lambda x, i: (
        lax.switch(i[0, 0], [jnp.sin, jnp.cos, jnp.abs], x)
        + lax.cond(x.sum() > 0, jnp.exp, jnp.negative, x)
    ),
    "fourier": lambda x, _: jnp.abs(jnp.fft.rfft(x)) + jnp.fft.irfft(jnp.fft.rfft(x))[..., :3],
}


def artifacts(function: Callable[[Any, Any], Any]) -> Iterator[tuple[str, bytes]]:
    (batch,) = jax.export.symbolic_shape("b", constraints=["b >= 3"])
    for kind, first in [("fixed", len(X)), ("dynamic", batch)]:
        specs = [jax.ShapeDtypeStruct((first, *a.shape[1:]), a.dtype) for a in (X, IDS)]
        try:
            text = jax.export.export(jax.jit(function, keep_unused=True))(*specs).mlir_module()
        except (NotImplementedError, jax.errors.InconclusiveDimensionOperation):
            continue
        for version in TARGET_VERSIONS:
            try:
                artifact = stablehlo.serialize_portable_artifact_str(text, version)
            except ValueError:
                continue  # The function needs a later version.
            yield f"{kind}, {version}", artifact


def run_in_litert(file: Path, wanted: Any) -> Any:
    results = Interpreter(str(file)).get_signature_runner()(input_0=X, input_1=IDS)
    return results["output_0"]


def run_in_xla(file: Path, wanted: Any) -> Any:
    options = {"Tout": [wanted.dtype], "Sout": [[None] * wanted.ndim], "platforms": ["CPU"]}
    version = xla.call_module_maximum_supported_version()
    return xla.call_module([X, IDS], version=version, module=file.read_bytes(), **options)[
        0
    ].numpy()


def read_arrays(file: Path, wanted: Any) -> Any:
    return np.load(file)["output_0"]


READERS = {".tflite": run_in_litert, ".mlirbc": run_in_xla, ".npz": read_arrays}


def judge(binary: str, source: Path, result: Path, wanted: Any) -> tuple[str, str]:
    command = [binary, "convert", str(source), "-o", str(result)]
    if result.suffix == ".npz":
        inputs = result.with_name("inputs.npz")
        np.savez(inputs, input_0=X, input_1=IDS)
        command[1:2] = ["run", "--inputs", str(inputs)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return "refused", " ".join(done.stderr.split())
    try:
        found = READERS[result.suffix](result, wanted)
    except (RuntimeError, ValueError, tf.errors.OpError) as error:
        return "unrunnable", " ".join(str(error).split())[:300]
    limit = TOLERANCE * np.abs(wanted).max()
    if found.shape != wanted.shape or not np.allclose(found, wanted, 0, limit):
        return "wrong", f"shapes {found.shape} and {wanted.shape}"
    return "right", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FUNCTIONS))
    parser.add_argument("--bin", default="target/release/tfmill")
    parser.add_argument("--keep", type=Path, help="a folder for the last files of each function")
    parser.add_argument("--only", action="append", choices=list(READERS))
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in arguments.names:
            wanted = np.asarray(jax.jit(FUNCTIONS[name])(X, IDS))
            source = folder / f"{name}.mlirbc"
            for label, artifact in artifacts(FUNCTIONS[name]):
                source.write_bytes(artifact)
                for suffix in arguments.only or READERS:
                    result = folder / f"{name}.result{suffix}"
                    verdict, detail = judge(arguments.bin, source, result, wanted)
                    verdicts[verdict] += 1
                    if detail:
                        print(f"{result.name} ({label}): {verdict}: {detail}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    sys.exit(set(verdicts) != {"right"})


if __name__ == "__main__":
    main()
