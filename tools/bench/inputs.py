"""The workloads. As a program, it writes a module with the given number of functions."""

import sys
from collections.abc import Iterator
from pathlib import Path

PIPELINES = {
    "parse-and-print": [],
    "cse": ["cse"],
    "canonicalize": ["canonicalize"],
    "shape-inference": ["tf-shape-inference"],
    "standard-pipeline": ["tf-standard-pipeline"],
}

# Keras applications, untrained.
MODELS = ["MobileNetV2", "ResNet50", "EfficientNetB0"]

LAYERS = 12
ROWS, WEIGHTS, ANY = "tensor<?x64xf32>", "tensor<64x64xf32>", "tensor<*xf32>"


def function(number: int) -> Iterator[str]:
    """Gated dense layers of unknown shapes, with repeated work and constants to fold."""
    yield f"func.func @block_{number}(%x0: {ROWS}, %w: {WEIGHTS}) -> {ANY} {{"
    for n in range(LAYERS):
        x, scalar = ANY if n else ROWS, "tensor<f32>"
        value = f"dense<{number + n}.5> : {scalar}"
        yield f'  %c{n} = "tf.Const"() {{value = {value}}} : () -> {scalar}'
        yield f'  %s{n} = "tf.Sqrt"(%c{n}) : ({scalar}) -> {scalar}'
        for name in "ab":
            yield f'  %{name}{n} = "tf.MatMul"(%x{n}, %w) : ({x}, {WEIGHTS}) -> {ANY}'
        yield f'  %g{n} = "tf.Sigmoid"(%a{n}) : ({ANY}) -> {ANY}'
        yield f'  %m{n} = "tf.Mul"(%b{n}, %s{n}) : ({ANY}, {scalar}) -> {ANY}'
        yield f'  %y{n} = "tf.Mul"(%g{n}, %m{n}) : ({ANY}, {ANY}) -> {ANY}'
        yield f'  %x{n + 1} = "tf.AddV2"(%y{n}, %x{n}) : ({ANY}, {x}) -> {ANY}'
    yield f"  return %x{LAYERS} : {ANY}\n}}"


if __name__ == "__main__":
    lines = (line for number in range(int(sys.argv[2])) for line in function(number))
    header = "module attributes {tf.versions = {producer = 2000 : i32}} {"
    Path(sys.argv[1]).write_text("\n".join([header, *lines, "}"]))
