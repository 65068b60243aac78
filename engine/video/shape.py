"""From pictures as cameras store them to pictures as people see them."""

from dataclasses import dataclass
from functools import cached_property

import av
import numpy as np
from av.filter import Graph

Size = tuple[int, int]
"""Width and height."""

_Filter = tuple[str, str | None]

# Colour tags, as ITU-T H.273 numbers them.
_BT709, _BT601 = 1, 6
_YUV_MATRICES = {1, 4, 5, 6, 7, 9}
_HDR_TRANSFERS = {16, 18}  # PQ and HLG


@dataclass(frozen=True)
class Geometry:
    """How a stored picture is stretched and turned for display."""

    pixel_aspect: float
    transposed: bool = False
    mirrored: bool = False
    upside_down: bool = False

    @classmethod
    def of(cls, first: av.VideoFrame, pixel_aspect: float) -> "Geometry":
        matrix = first.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(pixel_aspect)
        # A stored point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(pixel_aspect, transposed=True, mirrored=c < 0, upside_down=b < 0)
        return cls(pixel_aspect, mirrored=a < 0, upside_down=d < 0)

    def shown_size(self, frame: av.VideoFrame, longest_side: int | None = None) -> Size:
        """The size on screen, reduced to `longest_side` if it is larger."""
        width, height = frame.width * self.pixel_aspect, frame.height
        scale = min(1.0, (longest_side or max(frame.width, height) * 2) / max(width, height))
        return self.stored((max(2, round(width * scale)), max(2, round(height * scale))))

    def stored(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transposed else size

    @cached_property
    def filters(self) -> list[_Filter]:
        steps = (("transpose", self.transposed), ("hflip", self.mirrored), ("vflip", self.upside_down))
        return [(name, None) for name, needed in steps if needed]


def even(size: Size) -> Size:
    """H.264 stores colour for blocks of two by two pixels."""
    return max(2, size[0] // 2 * 2), max(2, size[1] // 2 * 2)


class Shaper:
    """Makes each picture upright, progressive, of standard range, and of one size and pixel format.

    The first picture fixes the shape. If a later one has another, it gets black bars.
    """

    def __init__(
        self,
        pixel_aspect: float,
        pixel_format: str,
        *,
        longest_side: int | None = None,
        size: Size | None = None,
    ) -> None:
        self._pixel_aspect = pixel_aspect
        self._pixel_format = pixel_format
        self._longest_side = longest_side
        self._size = size
        self._first: tuple[Geometry, Size, float] | None = None
        self._kind: tuple[object, ...] = ()
        self._graph = Graph()
        self._count = 0
        self.aspect = 1.0
        """Width over height of the first picture as it is shown, whatever `size` makes of it."""

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        if frame.colorspace not in _YUV_MATRICES and not frame.format.is_rgb:
            frame.colorspace = _BT709 if frame.height >= 720 else _BT601  # what players assume
        kind = (frame.width, frame.height, frame.format.name, frame.interlaced_frame)
        kind += (frame.colorspace, frame.color_range, frame.color_trc)
        if kind != self._kind:
            self._kind, self._graph = kind, self._build(frame)
        frame.pts = self._count = self._count + 1
        self._graph.vpush(frame)
        return self._graph.vpull()

    def _build(self, frame: av.VideoFrame) -> Graph:
        graph = Graph()
        graph.threads = 1
        source = graph.add(
            "buffer",
            video_size=f"{frame.width}x{frame.height}",
            pix_fmt=frame.format.name,
            time_base="1/25",
            colorspace=str(frame.colorspace),
            range=str(frame.color_range),
        )
        steps = [graph.add(name, arguments) for name, arguments in self._filters(frame)]
        graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
        return graph

    def _filters(self, frame: av.VideoFrame) -> list[_Filter]:
        geometry, size, first_aspect = self._first = self._first or self._measure(frame)
        width, height = outer = geometry.stored(size)
        widening = frame.width / frame.height / first_aspect
        if abs(widening - 1) > 0.02:
            width, height = even((round(width * min(1, widening)), round(height / max(1, widening))))
        filters: list[_Filter] = []
        if frame.interlaced_frame and frame.height % 2 == 0:
            # The earlier field alone is one instant, and has lines enough for a smaller picture.
            filters += [("separatefields", None), ("select", "not(mod(n,2))")]
        filters += self._scaling(frame, width, height)
        if (width, height) != outer:
            filters.append(("pad", f"{outer[0]}:{outer[1]}:-1:-1"))
        return [*filters, *geometry.filters, ("setsar", "1"), ("format", self._pixel_format)]

    def _measure(self, first: av.VideoFrame) -> tuple[Geometry, Size, float]:
        geometry = Geometry.of(first, self._pixel_aspect)
        width, height = geometry.shown_size(first)
        self.aspect = width / height
        size = self._size or geometry.shown_size(first, self._longest_side)
        return geometry, even(size) if self._pixel_format == "yuv420p" else size, first.width / first.height

    def _scaling(self, frame: av.VideoFrame, width: int, height: int) -> list[_Filter]:
        resize = f"{width}:{height}:flags={'area' if self._pixel_format == 'gray' else 'bicubic'}"
        colours = ":out_range=tv" if self._pixel_format == "yuv420p" else ""
        finish: _Filter = ("format", self._pixel_format)
        if frame.color_trc not in _HDR_TRANSFERS or self._pixel_format == "gray":
            # Told that the light is the same on both sides, the scaler leaves it alone.
            plain = "color_primaries=unknown:color_trc=unknown"
            return [("setparams", plain), ("scale", resize + colours), finish]
        # Tone mapping is dear, so it comes after the picture has been made small.
        standard = "out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709:intent=perceptual"
        return [("scale", resize), ("format", frame.format.name), ("scale", standard + colours), finish]
