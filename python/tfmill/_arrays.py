"""Arrays cross to the native code, and back, as the bytes of `.npz` files."""

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any

# NumPy is imported where it is used, so that the command starts without it.

Arrays = Mapping[str, Any]
Data = Arrays | str | os.PathLike[str]


def pack(data: Data) -> str | bytes:
    if isinstance(data, str | os.PathLike):
        return os.fspath(data)
    if not isinstance(data, Mapping):
        raise TypeError(f"give a dictionary of arrays by name, not a {type(data).__name__}")
    import numpy as np

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, value in data.items():
            array = np.asarray(value)
            if array.dtype == object:
                texts = [x.encode() if isinstance(x, str) else x for x in array.flat]
                array = np.array(texts, "S").reshape(array.shape)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
    return file.getvalue()


def pack_all(data: Data | Iterable[Data] | None) -> list[str | bytes]:
    if data is None:
        return []
    if isinstance(data, str | os.PathLike | Mapping):
        return [pack(data)]
    return [pack(item) for item in data]


def unpack(file: bytes) -> dict[str, Any]:
    import numpy as np

    with np.load(io.BytesIO(file)) as arrays:
        return dict(arrays)
