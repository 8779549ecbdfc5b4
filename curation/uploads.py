"""An upload handler that uses one file descriptor per request, however many files it has."""

import io
import tempfile
from functools import cached_property
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class SharedFileUploadHandler(FileUploadHandler):
    """Append all uploads of a request to one temporary file.

    Django's own handler keeps a file open for each upload, so a request with a thousand files
    exhausts the descriptors of the whole server process.
    """

    @cached_property
    def _shared_file(self) -> IO[bytes]:
        return tempfile.TemporaryFile()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self._shared_file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile[bytes]:
        end = self._shared_file.tell()
        content = io.BufferedReader(_FileSlice(self._shared_file, end - file_size, end))
        return UploadedFile(content, self.file_name, self.content_type, file_size, self.charset)


class _FileSlice(io.RawIOBase):
    """The bytes from `start` to `end` of `file`. Closing any slice closes the file."""

    def __init__(self, file: IO[bytes], start: int, end: int) -> None:
        self._file, self._position, self._end = file, start, end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        chunk = self._file.read(min(len(buffer), self._end - self._position))
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)

    def close(self) -> None:
        # Django closes all uploads together, at the end of the request.
        self._file.close()
        super().close()
