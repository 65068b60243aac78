"""Test videos in which every frame shows its own number.

The upright picture has three bands. The top half is 20 columns, white for 1 and black for 0, with the
number's highest bit at the left. The next quarter repeats them inverted, so that a mirrored, turned or
blended frame does not pass for another. The last quarter is mid grey.
"""

from fractions import Fraction

import av
import numpy as np

BITS = 20

READ_NUMBER_JS = """video => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 200, height: 40 });
  const context = canvas.getContext("2d");
  context.drawImage(video, 0, 0, 200, 40);
  let number = 0;
  for (let bit = 0; bit < 20; bit++) {
    number = 2 * number + Number(context.getImageData(10 * bit + 5, 10, 1, 1).data[1] > 127);
  }
  return number;
}"""
"""For Playwright: `page.locator("video").evaluate(READ_NUMBER_JS)`."""


def numbered(number, size=(160, 120)):
    """The RGB picture that shows a number."""
    width, height = size
    bits = (number >> (BITS - 1 - np.arange(width) * BITS // width)) & 1
    grey = np.full((height, width), 128, np.uint8)
    grey[: height // 2] = 255 * bits
    grey[height // 2 : 3 * height // 4] = 255 * (1 - bits)
    return np.dstack([grey] * 3)


def number_of(rgb):
    """The number that a picture shows, or None."""
    height, width = rgb.shape[:2]
    columns = ((np.arange(BITS) + 0.5) * width / BITS).astype(int)
    top, inverse, grey = (rgb[height * eighth // 8, columns, 1].astype(int) for eighth in (2, 5, 7))
    if (abs(top - inverse) < 100).any() or (abs(grey - (top + inverse) / 2) > 60).any():
        return None
    return int("".join(str(int(bit)) for bit in top > inverse), 2)


def numbers_in(path):
    """What each frame of a file shows, read without Linger's decoder."""
    with av.open(str(path)) as container:
        return [number_of(frame.to_ndarray(format="rgb24", threads=1)) for frame in container.decode(video=0)]


def write_video(
    path,
    seconds=2,
    fps=15,
    size=(160, 120),
    *,
    first=0,
    times_ms=None,
    draw=None,
    codec="libx264",
    pixel_format="yuv420p",
    options=None,
    field_order="prog",
    prepare=None,
    container_options=None,
):
    """Writes frames numbered from `first`, at a steady `fps` or at `times_ms`, and returns the path.

    `draw(number)` replaces the picture, and `prepare(container, stream)` may add tags or streams.
    """
    time_base = Fraction(1, 1000) if times_ms else 1 / Fraction(fps)
    with av.open(str(path), "w", container_options=container_options or {}) as container:
        if options is None:
            options = {"preset": "ultrafast", "g": "30"} if codec == "libx264" else {}
        stream = container.add_stream(codec, Fraction(fps), options=options)
        stream.width, stream.height, stream.pix_fmt = *size, pixel_format
        stream.codec_context.time_base, stream.codec_context.thread_count = time_base, 1
        if prepare:
            prepare(container, stream)
        graph = av.filter.Graph()
        graph.threads = 1
        graph.link_nodes(
            graph.add_buffer(width=size[0], height=size[1], format="rgb24", time_base=time_base),
            graph.add("setfield", field_order),
            graph.add("format", pixel_format),
            graph.add("buffersink"),
        ).configure()
        for number, pts in enumerate(times_ms or range(round(seconds * fps)), first):
            rgb = np.ascontiguousarray(draw(number) if draw else numbered(number, size))
            graph.push(av.VideoFrame.from_ndarray(rgb))
            frame = graph.pull()
            frame.pts, frame.time_base = pts, time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
