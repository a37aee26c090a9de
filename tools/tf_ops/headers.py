"""What the op declarations in TensorFlow's installed headers say: names, arities and traits."""

import re
from dataclasses import dataclass
from pathlib import Path

HEADERS = ["tf_all_ops.h.inc", "host_runtime/tfrt_ops.h.inc"]


@dataclass
class Port:
    name: str
    arity: str  # "", "*" or "?"
    constraint: str = ""


@dataclass
class Attribute:
    name: str
    is_optional: bool
    has_default: bool
    default: str | None
    constraint: str = ""


@dataclass
class Declaration:
    name: str
    cpp_name: str
    traits: list[str]
    operands: list[Port]
    results: list[Port]
    regions: list[Port]
    attrs: list[Attribute]
    dialect: str = "tf"


def camel(name: str) -> str:
    name = re.sub(r"(?<=.)_([a-z])", lambda match: match[1].upper(), name)
    return name[0].upper() + name[1:]


def snake(name: str) -> str:
    return re.sub(r"(?<=[^_])([A-Z])", r"_\1", name).lower()


def accessors(body: str, source: str) -> list[Port]:
    """The named groups whose accessors read from `source`."""
    ports = []
    for kind, name, code in re.findall(
        r"^  (\S[^\n(]*?) &?get(\w+)\(\) \{\n(.*?)^  \}", body, re.MULTILINE | re.DOTALL
    ):
        if source in code:
            is_range = kind.endswith("_range") or "ArrayRef" in kind
            ports.append(Port(snake(name), "*" if is_range else "?" if ".empty()" in code else ""))
    return ports


def attribute(name: str, body: str) -> Attribute:
    getter = re.search(rf" get{camel(name)}Attr\(\) \{{\n(.*)", body)
    assert getter, name
    is_optional = "or_null" in getter[1]
    has_default = not re.search(rf"::std::optional<.*> get{camel(name)}\(\);", body)
    default = re.search(rf' {name} = ("[^"]*"|true|false|-?\d+)[,)]', body)
    return Attribute(
        name, is_optional, has_default, default[1].replace('"', "'") if default else None
    )


def declarations(package: Path) -> dict[str, Declaration]:
    """Every op that TensorFlow models in MLIR, by name."""
    folder = package / "include/tensorflow/compiler/mlir/tensorflow/ir"
    text = "".join((folder / header).read_text() for header in HEADERS)
    classes = dict(re.findall(r"^class (\w+)( [:{].*?)^\};", text, re.MULTILINE | re.DOTALL))
    found = {}
    for cpp_name, body in classes.items():
        if not (name := re.search(r'StringLiteral\("tf\.(\w+)"\)', body)):
            continue
        bases = re.sub(r"::(Trait|Impl)\b|<[^<>,]*>", "", body.split("\n")[0])
        traits = [base.rstrip("> {").split("::")[-1].strip() for base in bases.split(",")[1:]]
        properties = re.findall(r"using (\w+)Ty = ::", classes[cpp_name + "GenericAdaptorBase"])
        operands = accessors(body, "getODSOperands(")
        for port, spelled in zip(operands, re.findall(r"int odsIndex_(\w+) =", body), strict=True):
            port.name = spelled
        results = accessors(body, "getODSResults(")
        for port in results:
            if spelled := re.search(rf"(?i:::mlir::Type(?:Range)? ({port.name}))[,)]", body):
                port.name = spelled[1]
        regions = accessors(body, "->getRegion")
        attrs = [attribute(name, body) for name in properties]
        found[name[1]] = Declaration(name[1], cpp_name, traits, operands, results, regions, attrs)
    return found
