"""Files in memory, through which arrays and text reach the program and come back.

The program reads `<python>/NAME` from the link NAME in the folder that CLDYNO_CALLER names. So
messages and result ids do not depend on a temporary path.
"""

import ctypes
import os
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .errors import Error

Array = NDArray[Any]
PREFIX = "<python>/"


class MemoryFiles:
    """The files of one call. They last until `cleanup` is closed."""

    def __init__(self, folder: str, cleanup: ExitStack) -> None:
        # A socket's path must be short, whatever TMPDIR is.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        cleanup.callback(os.close, descriptor)
        self.folder = path_of(descriptor)
        self._cleanup = cleanup

    def add_bytes(self, name: str, content: bytes) -> str:
        path, file = self._create(name)
        file.write(content)
        file.flush()
        return path

    def add_array(self, name: str, value: Any) -> str:
        if isinstance(value, np.ma.MaskedArray) and value.mask.any():
            raise Error(f"{name} has masked elements; fill them, or compare with a checker")
        try:
            array = np.asarray(value)
        except (TypeError, ValueError) as error:
            raise Error(f"{name} is no array: {error}; give a NumPy array") from error
        if array.dtype.hasobject or array.dtype.kind not in "biufcV":
            raise Error(f"{name} holds {array.dtype}; give an array of numbers or of records")
        if array.dtype.names:
            array = array.astype(in_memory_order(array.dtype), copy=False)
        path, file = self._create(f"{name}.npy")
        # A buffer has the elements in C order, however the array lays them out.
        np.save(file, np.ascontiguousarray(array), allow_pickle=False)
        file.flush()
        return path

    def _create(self, name: str) -> tuple[str, IO[bytes]]:
        stem, extension = os.path.splitext(name)
        count = 1
        while os.path.lexists(f"{self.folder}/{name}"):
            count += 1
            name = f"{stem}.{count}{extension}"
        file = self._cleanup.enter_context(os.fdopen(memory_file(), "wb"))
        os.symlink(path_of(file.fileno()), f"{self.folder}/{name}")
        return PREFIX + name, file


def memory_file() -> int:
    """Returns the descriptor of a new file in memory. Conda's Python has no os.memfd_create."""
    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"cldyno", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def path_of(descriptor: int) -> str:
    """Returns the path by which another process can open a descriptor of this one."""
    return f"/proc/{os.readlink('/proc/self')}/fd/{descriptor}"


def in_memory_order(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Returns a type that .npy can describe, which a view such as a[["y", "x"]] has not."""
    fields = [dtype.fields[name] for name in dtype.names] if dtype.fields and dtype.names else []
    starts = [field[1] for field in fields]
    ends = [field[1] + field[0].itemsize for field in fields]
    if all(end <= start for end, start in zip(ends, starts[1:], strict=False)):
        return dtype
    return np.dtype([(name, dtype[name]) for name in dtype.names or ()])


def receive_array(path: str, like: Any = None) -> Array:
    """Opens an array that the program has sent, in the form of `like`, which filled its buffer."""
    # A mapping saves a copy, but holds a file descriptor for as long as the array lives.
    is_large = os.path.getsize(path) > 16 << 20
    array: Array = np.asarray(np.load(path, mmap_mode="c" if is_large else None))
    if not hasattr(like, "__array__"):
        return array
    given = np.asarray(like)
    if given.dtype.kind == "c" and array.dtype in (np.float32, np.float64):
        if array.size == 2 * given.size:
            array = array.reshape(-1).view(np.result_type(array.dtype, np.complex64))
    elif given.dtype.names and array.dtype == np.uint8 and array.size == given.nbytes:
        array = array.reshape(-1).view(given.dtype)
    if array.size != given.size:
        return array
    array = array.reshape(given.shape)
    if array.dtype.names and set(array.dtype.names) == set(given.dtype.names or ()):
        return with_layout(array, given.dtype)
    return array


def with_layout(records: Array, dtype: np.dtype[Any]) -> Array:
    """Returns the records in `dtype`, unless a field has another type there."""
    names = dtype.names or ()
    if any(records[name].dtype != dtype[name].base for name in names) or any(
        records.dtype[name].shape != dtype[name].shape for name in names
    ):
        return records
    result = np.zeros(records.shape, dtype)
    for name in names:
        result[name] = records[name]
    return result
