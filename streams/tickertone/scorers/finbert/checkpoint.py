"""Read a model's weights as NumPy arrays, without PyTorch.

FinBERT is published only as `pytorch_model.bin`, which is a pickle. This reader knows the few
names that a table of tensors needs and imports nothing, so the file cannot run code.
"""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

STORAGES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "LongStorage": "<i8"}


def read_weights(path: Path) -> dict[str, NDArray[Any]]:
    if path.suffix == ".safetensors":
        return safetensors.numpy.load_file(path)
    tensors, data = _read_zipped(path) if zipfile.is_zipfile(path) else _read_flat(path)
    return {name: tensor.over(data[tensor.storage.key]) for name, tensor in tensors.items()}


class _Storage(NamedTuple):
    key: str
    dtype: str


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def over(self, data: bytes) -> NDArray[Any]:
        dtype = np.dtype(self.storage.dtype)
        strides = [stride * dtype.itemsize for stride in self.strides]
        return np.ndarray(self.shape, dtype, data, self.offset * dtype.itemsize, strides)


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *fields: _Tensor(*fields[:4])
        if module == "torch" and name in STORAGES:
            return STORAGES[name]
        raise pickle.UnpicklingError(f"its weights file holds {module}.{name}, which is refused")

    def persistent_load(self, pid: Any) -> _Storage:
        return _Storage(key=pid[2], dtype=pid[1])


def _read_zipped(path: Path) -> tuple[dict[str, _Tensor], dict[str, bytes]]:
    """Since PyTorch 1.6: an archive with the table in `data.pkl` and a member for each storage."""
    with zipfile.ZipFile(path) as archive:
        members = {Path(name).name: name for name in archive.namelist()}
        with archive.open(members.pop("data.pkl")) as table:
            return _next(table), {key: archive.read(name) for key, name in members.items()}


def _read_flat(path: Path) -> tuple[dict[str, _Tensor], dict[str, bytes]]:
    """Before 1.6: three headers, the table, the storages' keys, then each one's length and data."""
    with path.open("rb") as stream:
        *_, tensors, keys = (_next(stream) for _ in range(5))
        widths = {key: np.dtype(dtype).itemsize for (key, dtype), *_ in tensors.values()}
        return tensors, {
            key: stream.read(int.from_bytes(stream.read(8), "little") * widths[key]) for key in keys
        }


def _next(stream: IO[bytes]) -> Any:
    return _Reader(stream).load()
