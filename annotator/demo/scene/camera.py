"""Renders a walk at any size and time, and says how each pixel truly moves.

All walls are upright, so one ray per compass direction finds them. That leaves each pixel a little
arithmetic and one look-up in the atlas. Cut-outs are then laid on, from far to near.
"""

from collections.abc import Iterator
from math import ceil, cos, floor, log2, radians, sin, tan
from typing import NamedTuple

import cv2
import numpy as np

from annotator.demo.scene.decor import HEIGHT_M, PIXELS_PER_M, TILE_M, TILE_PX, WALL_M, WALL_PX, atlas
from annotator.demo.scene.stage import Card, Stage
from annotator.demo.scene.wearer import Wearer
from annotator.demo.script import Walk

NEAREST_M = 0.08
RAYS_PER_PIXEL = 3
NEAR_WALLS = 12


class Viewpoint(NamedTuple):
    """One moment's camera. The level frame has x to the right, y up and z ahead, ignoring pitch and roll."""

    eye: np.ndarray
    to_level: np.ndarray
    """Turns a pixel (column, row, 1) into its ray in the level frame."""
    to_world: np.ndarray
    """Turns the level frame into the world's."""

    @property
    def to_pixels(self) -> np.ndarray:
        return np.linalg.inv(self.to_world @ self.to_level)


class Fan(NamedTuple):
    """The wall met by each of the level rays (slope, 0, 1), for evenly spaced slopes."""

    slopes: np.ndarray
    depth_m: np.ndarray
    along_wall_m: np.ndarray


class Placed(NamedTuple):
    """A card in the picture. `homography` maps its unit square to pixels; `box` is the part it covers."""

    card: Card
    homography: np.ndarray
    box: tuple[slice, slice]
    width_px: float


class Camera:
    def __init__(self, walk: Walk, size: tuple[int, int] = (320, 240)) -> None:
        self.size = width, height = size
        self._wearer = Wearer(walk)
        self._stage = Stage(walk, self._wearer)
        self._atlas = atlas(walk.scenario)
        self._focal = focal = max(size) / 2 / tan(radians(walk.recorder.view_deg) / 2)
        self._lens = np.array([[1, 0, (1 - width) / 2], [0, -1, (height - 1) / 2], [0, 0, focal]]) / focal
        self._columns = np.arange(width, dtype=np.float32)
        self._rows = np.arange(height, dtype=np.float32)[:, None]
        self._corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])

    def frame(self, time_s: float) -> np.ndarray:
        """The RGB picture, [height, width, 3]."""
        view = self._view(time_s)
        fan = self._fan(view)
        picture = cv2.remap(self._atlas, *self._atlas_points(view, fan), cv2.INTER_LINEAR)
        for placed in self._place(time_s, view, fan):
            layer, behind = _layer(placed), picture[placed.box]
            clear = cv2.cvtColor(255 - cv2.extractChannel(layer, 3), cv2.COLOR_GRAY2RGBA)
            cv2.add(layer, cv2.multiply(behind, clear, scale=1 / 255), behind)
        return cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB)

    def flow(self, from_s: float, to_s: float) -> np.ndarray:
        """How far each pixel of the picture at `from_s` moves by `to_s`: [height, width, (x, y)]."""
        view, later = self._view(from_s), self._view(to_s)
        fan = self._fan(view)
        pixels = np.dstack(np.broadcast_arrays(self._columns, self._rows, 1.0))
        rays = pixels @ view.to_level.T
        to_wall = self._per_pixel(view, fan, fan.depth_m) / rays[..., 2]
        to_flat = np.where(rays[..., 1] < 0, view.eye[1], HEIGHT_M - view.eye[1]) / (abs(rays[..., 1]) + 1e-9)
        points = view.eye + (np.minimum(to_wall, to_flat)[..., None] * rays) @ view.to_world.T
        moved = (points - later.eye) @ later.to_pixels.T
        cards_later = {card.key: card for card in self._stage.cards(to_s)}
        for placed in self._place(from_s, view, fan):
            card = cards_later.get(placed.card.key, placed.card)
            onward = later.to_pixels @ _plane(card, later.eye) @ np.linalg.inv(placed.homography)
            solid = _layer(placed)[..., 3] > 127
            moved[placed.box][solid] = pixels[placed.box][solid] @ onward.T
        return (moved[..., :2] / moved[..., 2:] - pixels[..., :2]).astype(np.float32)

    def _view(self, time_s: float) -> Viewpoint:
        pose = self._wearer.pose(time_s)
        (sin_h, sin_p, sin_r), (cos_h, cos_p, cos_r) = np.sin(pose[3:]), np.cos(pose[3:])
        pitch = np.array([[1, 0, 0], [0, cos_p, sin_p], [0, -sin_p, cos_p]])
        roll = np.array([[cos_r, -sin_r, 0], [sin_r, cos_r, 0], [0, 0, 1]])
        heading = np.array([[cos_h, 0, sin_h], [0, 1, 0], [-sin_h, 0, cos_h]])
        return Viewpoint(pose[:3], pitch @ roll @ self._lens, heading)

    def _fan(self, view: Viewpoint) -> Fan:
        x, _, z = view.to_level @ self._corners
        slopes = np.linspace(min(x / z) - 0.01, max(x / z) + 0.01, RAYS_PER_PIXEL * self.size[0])
        walls = self._wearer.aisle.walls - view.eye[::2]
        distance_m = np.abs(np.clip(0, walls.min(axis=1), walls.max(axis=1))).sum(axis=1)
        near = distance_m.argsort()[:NEAR_WALLS]
        (from_x, to_x), (from_z, to_z) = (walls[near] @ view.to_world[::2, ::2]).T[..., None]
        # A ray meets a wall's inner face when the wall begins on its left and ends on its right.
        left, right = slopes * from_z - from_x, to_x - slopes * to_z
        share = left / np.maximum(left + right, 1e-9)
        depth_m = from_z + share * (to_z - from_z)
        depth_m[(left < 0) | (right < 0) | (depth_m <= 0)] = 1000
        hit = depth_m.argmin(axis=0)
        rays = np.arange(len(slopes))
        length_m = np.hypot(to_x - from_x, to_z - from_z)[hit, 0]
        return Fan(slopes, depth_m[hit, rays], share[hit, rays] * length_m + 3 * TILE_M * near[hit])

    def _per_pixel(self, view: Viewpoint, fan: Fan, values: np.ndarray) -> np.ndarray:
        """For each pixel, the value of the ray in its direction."""
        x, _, z = view.to_level
        to_ray = np.array([(x - fan.slopes[0] * z) / (fan.slopes[1] - fan.slopes[0]), (0, 0, 0), z])
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(np.array([values] * 2, np.float32), to_ray, self.size, flags=flags)

    def _linear(self, weights: np.ndarray) -> np.ndarray:
        per_column, per_row, constant = weights.tolist()
        return per_column * self._columns + (per_row * self._rows + constant)

    def _atlas_points(self, view: Viewpoint, fan: Fan) -> tuple[np.ndarray, np.ndarray]:
        eye_x, eye_y, eye_z = view.eye.tolist()
        rise = self._linear(view.to_level[1])

        metres_per_pixel = abs(np.gradient(fan.along_wall_m)) / (fan.slopes[1] - fan.slopes[0]) / self._focal
        wall_scale = _scale(1 / (PIXELS_PER_M * metres_per_pixel.astype(np.float32) + 1e-6))
        wall_x = self._per_pixel(view, fan, _in_ripmap(fan.along_wall_m / WALL_M, wall_scale, WALL_PX))
        depth_m = self._per_pixel(view, fan, fan.depth_m)
        down_wall = 1 - eye_y / HEIGHT_M - rise * depth_m / self._linear(view.to_level[2] * HEIGHT_M)
        on_wall = cv2.inRange(down_wall, np.zeros(1), np.ones(1))
        wall_y = _in_ripmap(down_wall, _scale(self._focal / PIXELS_PER_M / depth_m), TILE_PX)

        ceiling = (rise > 0).astype(np.float32)
        steepness = abs(rise) + 1e-4
        tiles = (eye_y / TILE_M + ceiling * ((HEIGHT_M - 2 * eye_y) / TILE_M)) / steepness
        scale = _scale(np.sqrt(steepness) * (1.5 * self._focal / TILE_PX) / tiles)
        east, _, north = view.to_world @ view.to_level
        x = _in_ripmap(eye_x / TILE_M % 1 + tiles * self._linear(east), scale, TILE_PX)
        y = _in_ripmap(eye_z / TILE_M % 1 + tiles * self._linear(north), scale, TILE_PX)
        x += 2 * WALL_PX + 2 * TILE_PX * ceiling
        return cv2.copyTo(wall_x, on_wall, x), cv2.copyTo(wall_y, on_wall, y)

    def _place(self, time_s: float, view: Viewpoint, fan: Fan) -> Iterator[Placed]:
        """The cards that are in sight, furthest first."""
        cards = list(self._stage.cards(time_s))
        x, _, z = ((np.reshape([card.centre for card in cards], (-1, 3)) - view.eye) @ view.to_world).T
        slopes = x / np.maximum(z, NEAREST_M)
        in_sight = (z > NEAREST_M) & (z < np.interp(slopes, fan.slopes, fan.depth_m) + 0.3)
        in_sight &= (x + 0.6 > fan.slopes[0] * z) & (x - 0.6 < fan.slopes[-1] * z)
        to_pixels = view.to_pixels
        for index in np.argsort(-np.hypot(x, z), kind="stable"):
            if in_sight[index] and (placed := self._placed(cards[index], to_pixels, view.eye)):
                yield placed

    def _placed(self, card: Card, to_pixels: np.ndarray, eye: np.ndarray) -> Placed | None:
        homography = to_pixels @ _plane(card, eye)
        corners = homography @ np.sign(self._corners)
        if corners[2].min() < NEAREST_M:
            return None
        xs, ys = (corners[:2] / corners[2]).tolist()
        columns = slice(max(0, floor(min(xs))), min(self.size[0], ceil(max(xs)) + 1))
        rows = slice(max(0, floor(min(ys))), min(self.size[1], ceil(max(ys)) + 1))
        if columns.start >= columns.stop or rows.start >= rows.stop:
            return None
        return Placed(card, homography, (rows, columns), max(xs) - min(xs))


def _plane(card: Card, eye: np.ndarray) -> np.ndarray:
    """Turns (rightward share, downward share, 1) on a card into a vector from the eye."""
    centre = card.centre - eye
    level = np.array([centre[2], 0, -centre[0]]) / np.hypot(centre[0], centre[2])
    right = card.width_m * (cos(card.spin) * level + (0, sin(card.spin), 0))
    down = card.height_m * (sin(card.spin) * level - (0, cos(card.spin), 0))
    return np.array([right, down, centre - (right + down) / 2]).T


def _layer(placed: Placed) -> np.ndarray:
    """A card's RGBA pixels over its box."""
    sizes, (rows, columns) = placed.card.cutout, placed.box
    halvings = floor(log2(sizes[0].shape[1] / placed.width_px) + 0.3)
    picture = sizes[min(max(halvings, 0), len(sizes) - 1)]
    height, width = picture.shape[:2]
    to_square = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
    to_box = np.array([[1, 0, -columns.start], [0, 1, -rows.start], [0, 0, 1]])
    size = columns.stop - columns.start, rows.stop - rows.start
    return cv2.warpPerspective(picture, to_box @ placed.homography @ to_square, size)


def _scale(pixels_per_texel: np.ndarray) -> np.ndarray:
    """The power of two at which to read a texture. Clearing a float's mantissa rounds it down to one."""
    wanted = np.clip(1.4 * pixels_per_texel, 1 / 128, 1)
    return (wanted.view(np.int32) & 0x7F800000).view(np.float32)


def _in_ripmap(repeats: np.ndarray, scale: np.ndarray, size_px: int) -> np.ndarray:
    """Where a repeating texture's coordinate lies among its scaled copies."""
    return (repeats - np.floor(repeats) - 2) * scale * size_px + (2 * size_px - 0.5)
