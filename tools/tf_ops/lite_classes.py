"""What the symbols of the `tfl` op classes say. The wheel has no headers for them."""

import ctypes
import re
import struct
import subprocess

from headers import Attribute, Declaration, Port
from library import WORD, Library, word_at

DIALECTS = {"tfl": "3TFL10TFLDialect", "quant": "5quant12QuantDialect"}
# `lea` of an address relative to the instruction pointer.
LOAD_ADDRESS = re.compile(rb"(?s)(?=[\x48\x4c]\x8d[\x05\x0d\x15\x1d\x25\x2d\x35\x3d](....))")


class Span(ctypes.Structure):
    _fields_ = [("start", ctypes.c_uint64), ("count", ctypes.c_uint64)]


def load_dialect(library: Library, dialect: str) -> None:
    def address(*parts: str) -> int:
        return next(at for name, at in library.addresses.items() if all(p in name for p in parts))

    library.call(
        library.names[address("_ZN4mlir11MLIRContext16getOrLoadDialectEN4llvm9StringRef")],
        library.context,
        library.storage(dialect),
        len(dialect),
        address("14TypeIDResolverINS_" + DIALECTS[dialect]),
        address("callback_fn", "getOrLoadDialect", DIALECTS[dialect]),
        library.pointer_to(library.context),
    )


def registered_names(library: Library) -> dict[str, str]:
    """The name of each op, by that of its class."""
    address = library.addresses["_ZN4mlir11MLIRContext23getRegisteredOperationsEv"]
    span = ctypes.CFUNCTYPE(Span, ctypes.c_uint64)(address)(library.context)
    names = {}
    for index in range(span.count):
        record = word_at(span.start + index * WORD)
        if found := re.search(r"3TFL\d+(\w+Op)E", library.names[word_at(record) - 2 * WORD]):
            names[found[1]] = library.attr_text(word_at(record + WORD)).strip('"')[len("tfl.") :]
    return names


def base_classes(library: Library) -> dict[str, str]:
    """The list of traits in each class's declaration."""
    symbols = "\n".join(
        name for name in library.addresses if name.startswith("_ZN4mlir2OpINS_3TFL")
    )
    text = subprocess.check_output(["c++filt"], input=symbols, text=True)
    return dict(re.findall(r"mlir::Op<mlir::TFL::(\w+), (.*?)>::[a-z]", text))


def ports(bases: str, what: str, name: str) -> list[Port]:
    if re.search(rf"Variadic{what}s", bases):
        return [Port(name, "*")]
    if least := re.search(rf"AtLeastN{what}s<(\d+)", bases):
        return [Port(name, "*")] + [Port(f"{name}{i + 1}", "") for i in range(int(least[1]))]
    exact = re.search(rf"N{what}s<(\d+)", bases)
    count = int(exact[1]) if exact else f"One{what}" in bases
    return [Port(f"{name}{index}", "") for index in range(count)]


def attribute_names(library: Library, cpp_name: str) -> list[str]:
    symbol = "_ZZ" + library.method("tfl", cpp_name, "getAttributeNames")[2:] + "E9attrNames"
    if symbol not in library.addresses:
        return []
    start = library.addresses[symbol]
    entries = range(start, start + library.sizes[symbol], 2 * WORD)
    return [ctypes.string_at(word_at(at), word_at(at + WORD)).decode() for at in entries]


def messages(library: Library, symbol: str, prefix: str) -> list[str]:
    """The rest of each message with this prefix that a function can give."""
    start = library.addresses.get(symbol)
    if start is None:
        return []
    found = []
    for load in LOAD_ADDRESS.finditer(ctypes.string_at(start, library.sizes[symbol])):
        text = ctypes.string_at(start + load.end(1) + struct.unpack("<i", load[1])[0])
        if text.startswith(prefix.encode()):
            found.append(text.decode().removeprefix(prefix))
    return list(dict.fromkeys(found))


def declarations(library: Library) -> list[Declaration]:
    """Attributes count as optional until they are probed."""
    for dialect in DIALECTS:
        load_dialect(library, dialect)
    all_bases, found = base_classes(library), []
    for cpp_name, name in registered_names(library).items():
        bases = all_bases[cpp_name]
        traits = re.findall(r"(\w+)(?:<[^<>]*>)?(?:::Trait|::Impl)?(?:,|$)", bases)
        attrs = [Attribute(attr, True, False, None) for attr in attribute_names(library, cpp_name)]
        operands, results = ports(bases, "Operand", "x"), ports(bases, "Result", "y")
        regions = ports(bases, "Region", "r")
        found.append(Declaration(name, cpp_name, traits, operands, results, regions, attrs, "tfl"))
    return sorted(found, key=lambda op: op.name)
