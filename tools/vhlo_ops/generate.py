"""Prints the table of VHLO ops, from the declarations that TensorFlow's wheel ships.

Run it with a Python that has TensorFlow, into crates/dialects/vhlo/src/ops.txt.
"""

import importlib.util
import re
from pathlib import Path


def dialect_folder() -> Path:
    spec = importlib.util.find_spec("tensorflow")
    assert spec and spec.origin, "TensorFlow is not installed"
    return Path(spec.origin).parent / "include/external/stablehlo/stablehlo/dialect"


def main() -> None:
    declarations = (dialect_folder() / "VhloOps.h.inc").read_text()
    definitions = (dialect_folder() / "VhloOps.cpp.inc").read_text()
    first_version = r"(\w+)::getMinVersion\(\) \{\s*return [\w:]+\((\d+), (\d+), (\d+)\)"
    versions = {name: ".".join(parts) for name, *parts in re.findall(first_version, definitions)}
    print("# Generated from TensorFlow 2.21 by tools/vhlo_ops/generate.py.")
    print("# The op, the StableHLO version that brought it, and its attributes in stored order.")
    for name, body in re.findall(r"(?ms)^class (\w+) : public ::mlir::Op<(.*?)^\};", declarations):
        (op,) = re.findall(r'StringLiteral\("vhlo\.([\w-]+)"\)', body)
        listed = re.search(r"attrNames\[\] = \{(.*?)\};", body)
        print(op, versions[name], *re.findall(r'"(\w+)"', listed[1] if listed else ""))


if __name__ == "__main__":
    main()
