"""An index's folder: one file of named arrays, replaced atomically and mapped into memory.

The file is a line of JSON (the format's version, and each array's type and length), then the
arrays, each at a multiple of `_ALIGNMENT`, then a CRC-32 of everything before it.
"""

import mmap
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from pydantic import BaseModel

from l2q_crawl.atomic import replacing
from l2q_crawl.errors import ArtifactError, ConfigError

FORMAT_VERSION = 2  # format 1 differs only in that its paragraphs have no line breaks
FILE_NAME = "l2q-index.bin"
FILE_CACHE_NAME = "l2q-files.sqlite"

_PARTIAL_NAME = "l2q-index.partial"
_LOCK_NAME = "l2q-index.lock"
_ALIGNMENT = 8
_CHECKSUM_BYTES = 4
_CHUNK_BYTES = 1 << 20
_MOST_BYTES_CHECKED = 32 << 20  # on opening; of a larger file, only the header and the size are


class _Version(BaseModel):
    version: int


class _Header(_Version):
    arrays: dict[str, tuple[str, int]]


def is_index(names: Iterable[str]) -> bool:
    """Whether a folder with these files is an index, finished or not."""
    return not {FILE_NAME, FILE_CACHE_NAME, _PARTIAL_NAME, _LOCK_NAME}.isdisjoint(names)


def check_destination(folder: Path) -> None:
    """Refuse a path that is neither new, nor an empty folder, nor an index."""
    try:
        names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    except OSError as error:
        raise _unwritable(folder, error) from None
    if names and not is_index(names):
        raise ConfigError(f"{folder} holds files and is not an index; choose a new or empty folder")


def write_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Replace the folder's index. Until the last step, the old one is untouched."""
    check_destination(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK_NAME), replacing(folder / FILE_NAME, _PARTIAL_NAME) as file:
            _write(file, arrays)
    except OSError as error:
        raise _unwritable(folder, error) from None


def map_arrays(folder: Path) -> dict[str, NDArray[Any]]:
    """The folder's arrays, read-only. They stay valid when the index is replaced."""
    try:
        with (folder / FILE_NAME).open("rb") as file:
            line = file.readline(_CHUNK_BYTES)
            _check_version(folder, _Version.model_validate_json(line).version)
            header = _Header.model_validate_json(line)
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            if len(content) <= _MOST_BYTES_CHECKED:
                _verify_checksum(file, len(content))
            return _arrays(content, header, len(line))
    except (FileNotFoundError, NotADirectoryError):
        raise ArtifactError(
            f"there is no index in {folder}; build one with `l2q index PATH -o {folder}`"
        ) from None
    except OSError as error:
        raise ArtifactError(f"cannot read the index in {folder}: {error.strerror}") from None
    except (ValueError, TypeError):
        raise ArtifactError(
            f"the index in {folder} is damaged; build it again with `l2q index`"
        ) from None


def intact_checksum(folder: Path) -> int | None:
    """Read the whole index to check it. None if it is missing or damaged."""
    try:
        with (folder / FILE_NAME).open("rb") as file:
            return _verify_checksum(file, os.fstat(file.fileno()).st_size)
    except (OSError, ValueError):
        return None


def _arrays(content: mmap.mmap, header: _Header, offset: int) -> dict[str, NDArray[Any]]:
    arrays = {}
    for name, (dtype, length) in header.arrays.items():
        offset += -offset % _ALIGNMENT
        arrays[name] = np.frombuffer(content, dtype, length, offset)
        offset += arrays[name].nbytes
    if offset + -offset % _ALIGNMENT + _CHECKSUM_BYTES != len(content):
        raise ValueError("wrong size")
    return arrays


def _write(file: IO[bytes], arrays: Mapping[str, NDArray[Any]]) -> None:
    checksum = 0
    for part in _parts(arrays):
        file.write(part)
        checksum = zlib.crc32(part, checksum)
    file.write(checksum.to_bytes(_CHECKSUM_BYTES))


def _parts(arrays: Mapping[str, NDArray[Any]]) -> Iterator[bytes | memoryview]:
    layout = {name: (array.dtype.str, len(array)) for name, array in arrays.items()}
    line = _Header(version=FORMAT_VERSION, arrays=layout).model_dump_json().encode() + b"\n"
    yield line + bytes(-len(line) % _ALIGNMENT)
    for array in arrays.values():
        yield array.data
        yield bytes(-array.nbytes % _ALIGNMENT)


def _check_version(folder: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ArtifactError(
            f"the index in {folder} has format {version}, newer than this release's "
            f"{FORMAT_VERSION}; upgrade l2q-crawl, or build it again with `l2q index`"
        )


def _verify_checksum(file: BufferedReader, size: int) -> int:
    # Read in chunks: going through the map would make the whole file resident.
    file.seek(0)
    checksum, end = 0, size - _CHECKSUM_BYTES
    for start in range(0, end, _CHUNK_BYTES):
        checksum = zlib.crc32(file.read(min(_CHUNK_BYTES, end - start)), checksum)
    if file.read() != checksum.to_bytes(_CHECKSUM_BYTES):
        raise ValueError("wrong checksum")
    return checksum


def _unwritable(folder: Path, error: OSError) -> ConfigError:
    return ConfigError(f"cannot write an index to {folder}: {error.strerror or error}")
