"""Writes the rows of the `.tflite` schema from the accessors that LiteRT installs.

Run it with a Python that has the pinned LiteRT and TensorFlow, on x86-64 Linux with `nm`.
"""

import ctypes
import importlib.util
import re
from pathlib import Path

from library import WORD, Library, installed_package, word_at

CRATE = Path(__file__).parents[2] / "crates/models/tflite/src"
NOTICE = "# Generated from LiteRT 2.4 and TensorFlow 2.21 by tools/tf_ops/generate_lite_schema.py."
MAX_OP_VERSION = 20


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def scalar(name: str) -> str:
    return name.lower().replace("uint", "u").replace("int", "i").replace("float", "f")


def field_type(name: str, accessor: str, source: str) -> str:
    if "_tab.Union" in accessor:
        union = re.search(rf"= (\w+)Creator\(self\.{name[0].lower()}{name[1:]}Type", source)
        assert union, name
        return f"|{union[1]}"
    if table := re.search(r"obj = (\w+)\(\)", accessor):
        item = table[1]
    elif "_tab.String" in accessor:
        item = "str"
    else:
        item = scalar(re.findall(r"Get\(flatbuffers.number_types.(\w+)Flags", accessor)[0])
    return f"[{item}]" if "_tab.Vector(" in accessor else item


def table_row(name: str, count: int, source: str) -> str:
    """Slots in order; `_` is one that is no longer used."""
    body = source[source.index(f"class {name}(object)") :].split("\ndef ")[0]
    rest = source[source.index(f"class {name}T(object)") :]
    slots = ["_"] * count
    adder = rf"^def {name}Add(\w+)\(builder, \w+\):\s*builder.Prepend\w+Slot\((\d+), .*, (\S+)\)"
    for field, slot, default in re.findall(adder, source, re.MULTILINE):
        accessor = body[body.index(f"def {field}(self") :].split("\n\n")[0]
        suffix = "" if float(default) == 0 else f"={default}"
        slots[int(slot)] = f"{snake(field)}:{field_type(field, accessor, rest)}{suffix}"
    return " ".join(["table", name, *slots])


def enums(source: str) -> dict[str, list[str]]:
    found = {}
    for name, body in re.findall(r"^class (\w+)\(object\):\n((?:    \w+ = \d+\n)+)", source, re.M):
        cases = re.findall(r"(\w+) = (\d+)", body)
        assert [int(number) for _, number in cases] == list(range(len(cases))), name
        found[name] = [case for case, _ in cases]
    return found


def first_runtimes(builtins: list[str]) -> list[str]:
    """For each builtin, the first release with each of its versions; `?` where none is known."""
    library = Library(installed_package())
    symbol = "_ZN6tflite30FindMinimumRuntimeVersionForOpB5cxx11ENS_15BuiltinOperatorEi"

    def release(code: int, version: int) -> str:
        text = library.storage()
        library.call(symbol, text, code, version)
        return ctypes.string_at(word_at(text), word_at(text + WORD)).decode() or "?"

    lines = []
    for code, name in enumerate(builtins):
        releases = " ".join(release(code, version + 1) for version in range(MAX_OP_VERSION))
        if known := releases.rstrip("? "):
            lines.append(f"{name} {known}")
    return lines


def main() -> None:
    spec = importlib.util.find_spec("ai_edge_litert")
    assert spec and spec.origin, "LiteRT is not installed"
    source = (Path(spec.origin).parent / "schema_py_generated.py").read_text()
    cases = enums(source)
    rows = [f"enum {name} {' '.join(names)}" for name, names in cases.items()]
    starts = re.findall(r"^def (\w+)Start\(builder\):\s*builder.StartObject\((\d+)", source, re.M)
    rows += [table_row(name, int(count), source) for name, count in starts]
    (CRATE / "flatbuffer/schema.txt").write_text("\n".join([NOTICE, *rows]) + "\n")
    runtimes = first_runtimes(cases["BuiltinOperator"])
    (CRATE / "export/runtimes.txt").write_text("\n".join([NOTICE, *runtimes]) + "\n")


if __name__ == "__main__":
    main()
