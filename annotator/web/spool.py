"""Keeps all the uploaded files of a form in one temporary file, the spool.

Django would keep a file open for each, and a lab may upload more files than a process can open.
"""

import io
import tempfile
from typing import IO, Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class _SpooledFile(io.RawIOBase):
    """One upload's bytes in the spool. The last part to be closed closes the spool."""

    def __init__(self, spool: IO[bytes], start: int, size: int, open_starts: list[int]) -> None:
        self._spool, self._start, self._size, self._open_starts = spool, start, size, open_starts
        self._position = 0
        open_starts.append(start)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._spool.seek(self._start + self._position)
        data = self._spool.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if not self.closed:
            self._open_starts.remove(self._start)
            if not self._open_starts:
                self._spool.close()
        super().close()


class SpoolHandler(FileUploadHandler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._spool: IO[bytes] | None = None
        self._open_starts: list[int] = []

    def new_file(self, *arguments: Any, **options: Any) -> None:
        super().new_file(*arguments, **options)
        self._spool = self._spool or tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        assert self._spool
        self._spool.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        assert self._spool
        part = _SpooledFile(self._spool, self._spool.tell() - file_size, file_size, self._open_starts)
        return UploadedFile(part, self.file_name, self.content_type, file_size, self.charset)  # type: ignore[arg-type]
