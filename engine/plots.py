"""Curves in the one style that plot files, pages and the report share."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path
from typing import TYPE_CHECKING

from engine.files import written_whole

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
DASHES = ("-", "--", ":")


@dataclass(frozen=True)
class Plot:
    """Named (x values, y values) curves. A range of None fits the data; a lone point is drawn as a dot."""

    title: str
    x_label: str
    y_label: str
    curves: Mapping[str, tuple[ArrayLike, ArrayLike]]
    x_range: tuple[float, float] | None = (0, 1)
    y_range: tuple[float, float] | None = (0, 1)

    def save(self, destination: Path) -> None:
        """Write the plot in the format that the extension names, such as .png, .svg or .pdf."""
        with written_whole(destination) as aside:
            aside.write_bytes(self._drawn(destination.suffix[1:]))

    def svg(self) -> str:
        """An <svg> element that needs no font or other file."""
        document = self._drawn("svg").decode()
        return document[document.index("<svg") :]

    def _drawn(self, file_format: str) -> bytes:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(4.8, 4 + 0.1 * len(self.curves)), layout="constrained")
        axes = figure.add_subplot(title=self.title, xlabel=self.x_label, ylabel=self.y_label)
        for (x, y), (dash, colour) in zip(self.curves.values(), cycle(product(DASHES, COLOURS))):
            (line,) = axes.plot(x, y, dash, color=colour, clip_on=False)
            if len(line.get_path()) == 1:
                line.set(marker="o", linestyle="")
        axes.set(xlim=self.x_range, ylim=self.y_range)
        axes.grid(color="#e5e5e5")
        axes.spines[["top", "right"]].set_visible(False)
        legend = figure.legend(axes.lines, self.curves, loc="outside lower center", ncols=2, frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)  # names come from users, and may hold dollar signs
        drawn = io.BytesIO()
        figure.savefig(drawn, format=file_format, dpi=150)
        return drawn.getvalue()
