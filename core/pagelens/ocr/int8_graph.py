"""Rewrites the recogniser's graph so that its large products are in 8-bit integers.

Two thirds of its time are 1x1 convolutions, each a product over the channels. onnxruntime's own
quantiser makes those slower, but it has a fast kernel for the same sum written as a product.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import NodeProto, helper, numpy_helper

_PEAK = 63
"""Without VNNI, pairs of products are summed in 16 bits, which leaves the weights only 7."""
_FEWEST_WEIGHTS = 16_000
"""A smaller product gains nothing."""
_DOMAIN = "com.microsoft"
_SURE = 0.95
"""Rounding can take a lone digit's score below what counts as legible."""


class Int8First:
    """Stands in for the recogniser's session, which it asks only about lines that int8 doubts."""

    def __init__(self, plain: onnxruntime.InferenceSession, file: Path) -> None:
        options = plain.get_session_options()
        options.log_severity_level = 3  # Else it lists each replaced weight as it drops it.
        self._plain = plain
        self._fast = onnxruntime.InferenceSession(in_int8(file), options, plain.get_providers())

    def run(self, names: list[str], inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        outputs = self._fast.run(names, inputs)
        chances = outputs[0][0]  # [steps, characters], of which the first is the blank
        best = chances.argmax(axis=1)
        starts = (best != 0) & (np.diff(best, prepend=0) != 0)
        is_sure = starts.any() and chances[starts, best[starts]].mean() >= _SURE
        return outputs if is_sure else self._plain.run(names, inputs)


def in_int8(file: Path) -> bytes:
    model = onnx.load(file)
    graph = _Graph(model.graph)
    nodes = [new for node in model.graph.node for new in graph.rewritten(node)]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))
    return model.SerializeToString()


class _Graph:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self._constants = {tensor.name: tensor for tensor in graph.initializer}
        self._users = defaultdict[str, list[NodeProto]](list)
        for node in graph.node:
            if node.op_type == "Constant":
                self._constants[node.output[0]] = node.attribute[0].t
            for name in node.input:
                self._users[name].append(node)

    def rewritten(self, node: NodeProto) -> list[NodeProto]:
        if node.op_type not in ("Conv", "MatMul") or node.input[1] not in self._constants:
            return [node]
        weights = numpy_helper.to_array(self._constants[node.input[1]])
        source, result = node.input[0], node.output[0]
        if weights.size < _FEWEST_WEIGHTS:
            return [node]
        if node.op_type == "MatMul" and weights.ndim == 2:
            return [self._product(node, source, weights, result)]
        if node.op_type != "Conv" or weights.shape[2:] != (1, 1) or not _is_plain(node):
            return [node]
        # onnxruntime cancels the turns between one product and the next.
        turned, product = f"{result}.turned", f"{result}.product"
        return [
            helper.make_node("Transpose", [source], [turned], perm=[0, 2, 3, 1]),
            self._product(node, turned, weights[:, :, 0, 0].T, product),
            helper.make_node("Transpose", [product], [result], perm=[0, 3, 1, 2]),
        ]

    def _product(self, node: NodeProto, source: str, weights: np.ndarray, result: str) -> NodeProto:
        """With [inputs, outputs] weights, of which each output has a scale of its own."""
        scales = np.abs(weights).max(axis=0).clip(1e-12) / _PEAK
        stored = {
            f"{result}.weights": np.round(weights / scales).astype(np.int8),
            f"{result}.scales": scales,
        }
        self._graph.initializer.extend(map(numpy_helper.from_array, stored.values(), stored))
        inputs = [source, *stored, "", self._bias(node, len(scales))]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain=_DOMAIN)

    def _bias(self, node: NodeProto, outputs: int) -> str:
        """The node's own, or taken over from the addition after it, where it is a second pass."""
        if len(node.input) > 2:
            return node.input[2]
        adding, *others = self._users[node.output[0]] or [node]
        while adding.op_type == "Identity" and not others:
            adding, *others = self._users[adding.output[0]] or [node]
        shape = [1, outputs, 1, 1] if node.op_type == "Conv" else [outputs]
        added = self._constants.get(adding.input[-1])
        if others or adding.op_type != "Add" or added is None or added.dims != shape:
            return ""
        name = f"{node.output[0]}.bias"
        self._graph.initializer.append(
            numpy_helper.from_array(numpy_helper.to_array(added).ravel(), name)
        )
        adding.op_type = "Identity"
        del adding.input[-1]
        return name


def _is_plain(convolution: NodeProto) -> bool:
    given = {one.name: helper.get_attribute_value(one) for one in convolution.attribute}
    steps = {given.get("group", 1), *given.get("strides", ())}
    return steps == {1} and not any(given.get("pads", ()))
