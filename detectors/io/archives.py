"""Open compressed files and the members of zip and tar archives, within a size limit."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from typing import IO, Any, Self

from detectors.errors import InputError
from detectors.io.formats import DECOMPRESSORS, HEAD_BYTES, get_compression_suffix

# Real dumps shrink up to about 100 times under xz; a decompression bomb starts near 1,000.
MAX_COMPRESSION_RATIO = 500
MIN_BYTE_LIMIT = 256 << 20
# About a billion triples, which is twenty times what one machine is meant for.
MAX_BYTES = 200 << 30
MAX_MEMBER_COUNT = 100_000

# The path of an archive member, and its content. A link or a device has no content.
type Member = tuple[str, IO[bytes] | None]


class ByteLimit:
    """The number of decompressed bytes that may still be read from one file, over all members."""

    def __init__(self, file_name: str, file_size: int) -> None:
        self.file_name = file_name
        self.remaining = min(max(file_size * MAX_COMPRESSION_RATIO, MIN_BYTE_LIMIT), MAX_BYTES)
        if file_size > MAX_BYTES:
            # Fail now, not after hours of reading.
            self.consume(file_size)

    def consume(self, byte_count: int) -> None:
        self.remaining -= byte_count
        if self.remaining < 0:
            raise InputError(
                f"{self.file_name} is too large. A file may decompress to "
                f"{MAX_COMPRESSION_RATIO} times its size, and to {MAX_BYTES >> 30} GB at most."
            )


class _LimitedReader(io.RawIOBase):
    def __init__(self, name: str, stream: Any, limit: ByteLimit) -> None:
        self._name, self._stream, self._limit = name, stream, limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with translate_read_errors(self._name):
            byte_count: int = self._stream.readinto(buffer)
        self._limit.consume(byte_count)
        return byte_count


def open_decompressed(name: str, stream: IO[bytes], limit: ByteLimit) -> io.BufferedReader:
    """Decompress `stream` as the suffix of `name` indicates, and count the bytes in `limit`."""
    if suffix := get_compression_suffix(name):
        stream = DECOMPRESSORS[suffix](stream)
    return io.BufferedReader(_LimitedReader(name, stream, limit), HEAD_BYTES)


def iter_members(name: str, file: IO[bytes], file_size: int) -> Iterator[Member]:
    """Yield the members of the archive `file`, except directories, each open until the next."""
    if name.lower().endswith(".zip"):
        members = _iter_zip_members(name, file)
    else:
        members = _iter_tar_members(open_decompressed(name, file, ByteLimit(name, file_size)))
    member_count = 0
    for member_count, member in enumerate(members, 1):
        _check_member_count(name, member_count)
        yield member
    if not member_count:
        raise InputError(f"The archive {name} is empty.")


def _check_member_count(name: str, member_count: int) -> None:
    if member_count > MAX_MEMBER_COUNT:
        raise InputError(f"{name} contains more than {MAX_MEMBER_COUNT:,} files.")


def _iter_zip_members(name: str, file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        _check_member_count(name, len(members))
        for member in sorted(members, key=lambda member: member.filename):
            if member.flag_bits & 1:
                raise InputError(f"{name} is protected by a password. Extract it first.")
            with archive.open(member) as stream:
                yield member.filename, stream


class _StrictTarInfo(tarfile.TarInfo):
    """A header that raises if it is truncated or corrupt, where `tarfile` ends the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(error) from error


def _iter_tar_members(stream: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictTarInfo) as archive:
        for member in archive:
            if not member.isdir():
                yield member.name, archive.extractfile(member) if member.isfile() else None
        # Reading to the end also verifies the checksum of a compressed archive.
        while padding := archive.fileobj.read(HEAD_BYTES):
            if any(padding):
                raise tarfile.ReadError("data follows the end-of-archive marker")


@contextmanager
def translate_read_errors(name: str) -> Iterator[None]:
    """Convert errors from reading or decompressing the file `name` to InputError."""
    try:
        yield
    except EOFError as error:
        raise InputError(f"{name} is truncated. Copy or download it again.") from error
    except (zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{name} is truncated, corrupt or not an archive: {error}.") from error
    except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name} cannot be read: {cause}.") from error
