"""The face detector: YuNet (Wu, Peng and Yu, 2023). onnxruntime runs it in under half of OpenCV's time."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import onnx
from onnx.utils import Extractor

from engine.faces.boxes import around, centre, extent, overlap, patch, side
from engine.pictures.graph import session_for
from engine.pictures.weights import YUNET

_FAINTEST = 0.3  # a lower score is not reported
_STRIDES = (8, 16, 32)
_SAME_FACE_OVERLAP = 0.3
_CLOSE_UP_PX = 96


@dataclass(frozen=True)
class Sighting:
    box: np.ndarray
    """In pixels."""
    score: float


class FaceDetector:
    """Takes BGR or grey pictures of any size. Raises `NoWeightsError` if its weights cannot be had."""

    def __init__(self) -> None:
        model = onnx.load(YUNET.fetch())
        self._outputs = [f"{kind}_{stride}" for kind in ("cls", "obj", "bbox") for stride in _STRIDES]
        model = Extractor(model).extract_model(["input"], self._outputs)  # it also finds eyes and mouths
        del model.graph.value_info[:]  # the file fixes every size for pictures of 640x640
        for value in (*model.graph.input, *model.graph.output):
            value.type.tensor_type.ClearField("shape")
        self._session = session_for(model)

    def scan(self, picture: np.ndarray, zoom: float = 1) -> list[Sighting]:
        """All that looks like a face once the picture is enlarged by `zoom`, the likeliest first."""
        if zoom != 1:
            method = cv2.INTER_LINEAR if zoom > 1 else cv2.INTER_AREA
            picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=method)
        boxes, scores = self._run(picture)
        kept = cv2.dnn.NMSBoxes(
            np.hstack([boxes[:, :2], extent(boxes)]).tolist(), scores.tolist(), 0, _SAME_FACE_OVERLAP
        )
        return [Sighting(boxes[index] / zoom, float(scores[index])) for index in kept]

    def look_closely(
        self, picture: np.ndarray, box: np.ndarray, *, mirrored: bool = False, faces_wide: float = 2.2
    ) -> Sighting | None:
        """Look for a face at `box`, scaled to the network's best size. This costs a twentieth of a scan."""
        window = around(centre(box), faces_wide * side(box))
        close_up = patch(picture, window, (_CLOSE_UP_PX, _CLOSE_UP_PX), cv2.BORDER_CONSTANT)
        boxes, scores = self._run(close_up[:, ::-1] if mirrored else close_up)
        if mirrored:
            boxes[:, [2, 0]] = _CLOSE_UP_PX - boxes[:, [0, 2]]
        boxes = boxes * side(window) / _CLOSE_UP_PX + np.tile(window[:2], 2)
        scores = scores * (overlap(box, boxes) > 0.2)
        return Sighting(boxes[scores.argmax()], float(scores.max())) if scores.any() else None

    def _run(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        height, width = picture.shape[:2]
        planes = np.zeros((1, 3, height + -height % 32, width + -width % 32), np.float32)
        planes[0, :, :height, :width] = np.atleast_3d(picture).transpose(2, 0, 1)
        outputs = self._session.run(self._outputs, {"input": planes})
        face, thing, shapes = (np.concatenate(outputs[at : at + 3], axis=1)[0] for at in (0, 3, 6))
        scores = np.sqrt(face * thing)[:, 0]
        likely = scores >= _FAINTEST
        cells, shapes = _cells(*planes.shape[2:])[likely], shapes[likely]
        stride = cells[:, 2:]
        return around((cells[:, :2] + shapes[:, :2]) * stride, np.exp(shapes[:, 2:]) * stride), scores[likely]


@cache
def _cells(height: int, width: int) -> np.ndarray:
    """The column, row and stride that each of the network's answers belongs to."""
    return np.array(
        [
            (x, y, stride)
            for stride in _STRIDES
            for y in range(height // stride)
            for x in range(width // stride)
        ]
    )
