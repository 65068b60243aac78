"""Drawing in metres, with y pointing up."""

from collections.abc import Sequence

import cv2
import numpy as np

SUBPIXEL_BITS = 3


def tinted(colour: str, brightness: float) -> str:
    return bytes(min(255, round(value * brightness)) for value in bytes.fromhex(colour)).hex()


class Canvas:
    """An RGBA picture with premultiplied alpha. Colours are six hex digits."""

    def __init__(self, width_m: float, height_m: float, pixels_per_m: float) -> None:
        self.scale = pixels_per_m
        self.pixels: np.ndarray = np.zeros(
            (round(height_m * pixels_per_m), round(width_m * pixels_per_m), 4), np.uint8
        )

    def polygon(self, colour: str, *coordinates: float) -> None:
        """Fill the shape with corners x1, y1, x2, y2..."""
        cv2.fillPoly(self.pixels, [self._points(coordinates)], _ink(colour), cv2.LINE_AA, SUBPIXEL_BITS)

    def box(self, colour: str, left: float, bottom: float, width: float, height: float) -> None:
        right, top = left + width, bottom + height
        self.polygon(colour, left, bottom, right, bottom, right, top, left, top)

    def oval(self, colour: str, x: float, y: float, radius_x: float, radius_y: float | None = None) -> None:
        angles = np.linspace(0, 2 * np.pi, 36, endpoint=False)
        rim = np.stack([x + radius_x * np.cos(angles), y + (radius_y or radius_x) * np.sin(angles)], axis=1)
        self.polygon(colour, *rim.ravel())

    def line(self, colour: str, width: float, *coordinates: float) -> None:
        points, thickness = self._points(coordinates), max(1, round(width * self.scale))
        cv2.polylines(self.pixels, [points], False, _ink(colour), thickness, cv2.LINE_AA, SUBPIXEL_BITS)

    def text(self, colour: str, words: str, middle: float, bottom: float, height: float) -> None:
        font, thickness = cv2.FONT_HERSHEY_DUPLEX, max(1, round(height * self.scale / 9))
        size = cv2.getFontScaleFromHeight(font, round(height * self.scale), thickness)
        (width, _), _ = cv2.getTextSize(words, font, size, thickness)
        origin = round(middle * self.scale - width / 2), round(len(self.pixels) - bottom * self.scale)
        cv2.putText(self.pixels, words, origin, font, size, _ink(colour), thickness, cv2.LINE_AA)

    def light(self, brightness: np.ndarray) -> None:
        """Multiply the colours by a map of any size, stretched over the picture."""
        gain = cv2.resize(brightness.astype(np.float32), self.pixels.shape[1::-1])
        gains = cv2.merge([gain, gain, gain, np.ones_like(gain)])
        self.pixels = cv2.multiply(self.pixels, gains, dtype=cv2.CV_8U)

    def roughen(self, strength: float) -> None:
        """Mottle the surface, as real ones are; optical flow finds no hold on flat colour."""
        height, width = self.pixels.shape[:2]
        noise = np.random.default_rng(0).standard_normal((height // 6, width // 6), np.float32)
        self.light(1 + strength * (noise + 3 * cv2.GaussianBlur(noise, (0, 0), 2)))

    def round_off(self) -> None:
        """Shade the drawing as a solid lit from the upper left."""
        bulge = cv2.GaussianBlur(self.pixels[..., 3] / np.float32(255), (0, 0), self.pixels.shape[1] / 14)
        slope = sum(np.gradient(bulge)) * self.pixels.shape[1]
        self.light(np.clip(0.66 + 0.36 * bulge + 0.03 * slope, 0.5, 1.08))

    def _points(self, coordinates: Sequence[float]) -> np.ndarray:
        points = np.reshape(coordinates, (-1, 2)) * (self.scale, -self.scale) + (0, len(self.pixels))
        return np.rint(points * 2**SUBPIXEL_BITS).astype(np.int32)


def _ink(colour: str) -> tuple[int, ...]:
    return (*bytes.fromhex(colour), 255)
