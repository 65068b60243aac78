"""Writing a network as an ONNX graph, and running it. No deep-learning framework is needed for either."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnxruntime
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

FUSED = "com.microsoft"
"""The domain of onnxruntime's own operators, each of which does the work of several standard ones."""

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def standardised(rgb: np.ndarray) -> np.ndarray:
    """A picture in the units that the networks were trained on."""
    return (rgb.astype(np.float32) / 255 - _IMAGENET_MEAN) / _IMAGENET_DEVIATION


def session_for(model: ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # These kernels, for Arm processors with SME, have given wrong and unrepeatable results.
    options.add_session_config_entry("mlas.disable_kleidiai", "1")
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


class Graph:
    """Computed values are referred to by name. An array that is given instead becomes a constant.

    graph = Graph()
    double = graph.compiled(["x"], graph.add("Mul", "x", np.float32(2)))
    """

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        return self.add_many(operator, 1, *inputs, **attributes)[0]

    def add_many(
        self, operator: str, count: int, *inputs: str | np.ndarray | np.generic, **attributes: Any
    ) -> list[str]:
        """An operator that has `count` results."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [f"value {len(self._nodes)}.{number}" for number in range(count)]
        self._nodes.append(helper.make_node(operator, names, results, **attributes))
        return results

    def compiled(self, inputs: Sequence[str], output: str) -> Callable[..., np.ndarray]:
        """A function of float32 arrays. It runs in its caller's thread, and threads may share it."""
        *arguments, result = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in (*inputs, output)
        )
        model = helper.make_model(
            helper.make_graph(self._nodes, "network", arguments, [result], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )
        session = session_for(model)
        return lambda *arrays: session.run(None, dict(zip(inputs, arrays, strict=True)))[0]

    def _constant(self, array: np.ndarray | np.generic) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(array), f"constant {len(self._constants)}"))
        return self._constants[-1].name
