"""Calls into the MLIR inside TensorFlow's wheel, treating its objects as opaque (x86-64 Linux)."""

import ctypes
import importlib.util
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

WORD = ctypes.sizeof(ctypes.c_void_p)
# A block's list of ops starts this far in, with the link to the last one.
BLOCK_OPS_OFFSET = 32


def installed_package() -> Path:
    """TensorFlow's folder, found without the cost of importing it."""
    spec = importlib.util.find_spec("tensorflow")
    assert spec and spec.origin, "TensorFlow is not installed"
    return Path(spec.origin).parent


def word_at(address: int) -> int:
    return ctypes.c_uint64.from_address(address).value


def set_word(address: int, value: int) -> None:
    ctypes.c_uint64.from_address(address).value = value


@contextmanager
def captured_stderr() -> Iterator[Callable[[], str]]:
    """Diagnostics and dumps go to the process's stderr; this gives a way to read them."""
    with tempfile.TemporaryFile() as file:
        saved = os.dup(2)
        os.dup2(file.fileno(), 2)
        try:
            yield lambda: os.pread(file.fileno(), 1 << 20, 0).decode()
        finally:
            os.dup2(saved, 2)
            os.close(saved)


class Library:
    def __init__(self, package: Path) -> None:
        self.kept: list[Any] = []
        self.addresses: dict[str, int] = {}
        self.names: dict[int, str] = {}
        self.sizes: dict[str, int] = {}
        for name in ["libtensorflow_framework.so.2", "libtensorflow_cc.so.2"]:
            self.read_symbols(package / name)
        self.context = self.storage()
        self.call("_ZN4mlir11MLIRContextC1ENS0_9ThreadingE", self.context, 0)
        self.call(
            "_ZN4mlir11MLIRContext16getOrLoadDialectINS_2TF17TensorFlowDialectEEEPT_v", self.context
        )

    def read_symbols(self, path: Path) -> None:
        handle = ctypes.CDLL(str(path))
        base = word_at(
            handle._handle
        )  # A handle is a link map, which starts with the load address.
        listing = subprocess.check_output(["nm", "--defined-only", "-pS", path], text=True)
        for line in listing.splitlines():
            if "4mlir" in line or "MinimumRuntimeVersion" in line:
                offset, *size, _, name = line.split()
                self.sizes[name] = int(size[0], 16) if size else 0
                self.addresses.setdefault(name, base + int(offset, 16))
                self.names[base + int(offset, 16)] = name

    def storage(self, text: str = "") -> int:
        """Zeroed room for any object, or else a copy of `text`."""
        buffer = ctypes.create_string_buffer(text.encode() or 4096)
        self.kept.append(buffer)
        return ctypes.addressof(buffer)

    def call(self, symbol: str, *words: int) -> int:
        signature = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_uint64] * len(words))
        return int(signature(self.addresses[symbol])(*words))

    def output_of(self, symbol: str, *words: int) -> str:
        with captured_stderr() as read:
            self.call(symbol, *words)
            return read()

    def parse(self, text: str) -> tuple[int, str]:
        """The last op in `text`, unverified, or 0 and the parser's error."""
        block, config = self.storage(), self.storage()
        ops = block + BLOCK_OPS_OFFSET
        set_word(ops, ops)
        set_word(ops + WORD, ops)
        set_word(config, self.context)
        parse = (
            "_ZN4mlir17parseSourceStringEN4llvm9StringRefEPNS_5Block"
            "ERKNS_12ParserConfigES1_PNS_12LocationAttrE"
        )
        source = self.storage(text)
        error = self.output_of(parse, source, len(text), block, config, source, 0, 0)
        return (0 if error else word_at(ops)), error

    def method(self, dialect: str, cpp_name: str, name: str, parameters: str = "v") -> str:
        """The symbol of a method of an op class. It takes the address of a pointer to the op."""
        path = "".join(f"{len(part)}{part}" for part in [dialect.upper(), cpp_name, name])
        return f"_ZN4mlir{path}E{parameters}"

    def pointer_to(self, value: int) -> int:
        cell = ctypes.c_uint64(value)
        self.kept.append(cell)
        return ctypes.addressof(cell)

    def attr_text(self, attr: int) -> str:
        return self.output_of("_ZNK4mlir9Attribute4dumpEv", self.pointer_to(attr)).strip()
