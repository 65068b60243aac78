"""Arrays that are too long for memory, written to an .npy file row by row."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from engine.files import written_whole


class GrowingArray:
    """NumPy pads the header so that its length stays the same however many rows there are."""

    def __init__(self, file: BinaryIO, dtype: str, row_shape: tuple[int, ...]) -> None:
        self._file, self._dtype, self._row_shape = file, dtype, row_shape
        self._rows = 0
        self.write_header()

    def extend(self, rows: Iterable[np.ndarray]) -> None:
        for row in rows:
            self._file.write(row.astype(self._dtype, copy=False).tobytes())
            self._rows += 1

    def write_header(self) -> None:
        self._file.seek(0)
        header = {"descr": self._dtype, "fortran_order": False, "shape": (self._rows, *self._row_shape)}
        np.lib.format.write_array_header_1_0(self._file, header)


@contextmanager
def growing_array(path: Path, dtype: str, row_shape: tuple[int, ...]) -> Iterator[GrowingArray]:
    """The file appears only if the block succeeds. `dtype` is as the header spells it, such as "<f4"."""
    with written_whole(path) as aside, aside.open("wb") as file:
        rows = GrowingArray(file, dtype, row_shape)
        yield rows
        rows.write_header()
