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
_PQ, _HLG = 16, 18

# Nits from the signal `ld(0)`, in FFmpeg's expression language (ITU-R BT.2100; HLG on a 1,000-nit screen).
_HDR_LIGHT = {
    _PQ: "10000*pow(max(pow(ld(0),0.0126833)-0.8359375,0)/(18.8515625-18.6875*pow(ld(0),0.0126833)),6.27739)",
    _HLG: "1000*pow(if(lt(ld(0),0.5),ld(0)*ld(0)/3,(exp((ld(0)-0.559911)/0.178833)+0.284669)/12),1.2)",
}
_PAPER_WHITE_NITS = 203
_BT2020_TO_BT709 = "rr=1.661:rg=-.588:rb=-.073:gr=-.125:gg=1.133:gb=-.008:br=-.018:bg=-.101:bb=1.119"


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
        colours = (frame.colorspace, frame.color_range, frame.color_trc)
        kind = (frame.width, frame.height, frame.format.name, frame.interlaced_frame, colours)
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
            # Deinterlace by keeping the earlier field, which has enough lines for a smaller picture.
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
        grey = self._pixel_format == "gray"
        resize = f"{width}:{height}:flags={'area' if grey else 'bicubic'}"
        limited = ":out_range=tv" if self._pixel_format == "yuv420p" else ""
        # Clear the colour tags, so that the scaler does no colour conversion of its own.
        filters: list[_Filter] = [("setparams", "color_primaries=unknown:color_trc=unknown")]
        if frame.color_trc in _HDR_LIGHT and not grey:
            matrix = ":out_color_matrix=bt709" if limited else ""
            filters += [("scale", resize), *_tone_mapping(frame.color_trc)]
            resize = f"iw:ih{matrix}"
        return [*filters, ("scale", resize + limited), ("format", self._pixel_format)]


def _tone_mapping(transfer: int) -> list[_Filter]:
    """HDR to standard range. The scaler's own mapping takes seconds to start, and leaves white grey.

    Light up to half of paper white is kept, and all that is brighter is eased into the other half.
    """
    light = f"st(0,val/maxval);st(1,({_HDR_LIGHT[transfer]})/{_PAPER_WHITE_NITS})"
    eased = f"{light};maxval*if(lt(ld(1),0.5),ld(1),1-0.25/ld(1))"
    gamma = "maxval*pow(val/maxval,1/2.4)"
    return [
        ("format", "gbrp16le"),
        ("lutrgb", ":".join(f"{channel}='{eased}'" for channel in "rgb")),
        ("colorchannelmixer", _BT2020_TO_BT709),
        ("lutrgb", ":".join(f"{channel}='{gamma}'" for channel in "rgb")),
    ]
