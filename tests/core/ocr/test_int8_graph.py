"""The rewritten graph against the plain one."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from PIL import Image, ImageDraw, ImageFilter

from pagelens.ocr.int8_graph import Int8First, in_int8

WIDE = 160


def outputs_of(model, values):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model, options)
    return session.run(None, {session.get_inputs()[0].name: values})[0]


def products_in(model):
    return sum(
        n.op_type == "DynamicQuantizeMatMul" for n in onnx.load_from_string(model).graph.node
    )


def line_of(text, blur=0):
    line = Image.new("RGB", (720, 48), "white")
    ImageDraw.Draw(line).text((8, 4), text, "black", font_size=36)
    pixels = np.asarray(line.filter(ImageFilter.GaussianBlur(blur)), np.float32)
    return (pixels / 127.5 - 1).transpose(2, 0, 1)[None]


def characters(chances):
    best = chances[0].argmax(axis=1)
    return [one for one in best[np.diff(best, prepend=0) != 0] if one]


def test_the_real_recogniser_reads_the_same_and_leaves_doubtful_lines_to_fp32(ocr_models_folder):
    file = ocr_models_folder / "PP-OCRv6_small_rec" / "inference.onnx"
    session = onnxruntime.InferenceSession(file)
    both, (name,) = Int8First(session, file), [one.name for one in session.get_inputs()]
    text = "Invoice 4,312.50 is due on 9 March"

    def read(line):
        return (one.run(None, {name: line})[0] for one in (session, both))

    plain, fast = read(line_of(text))
    assert products_in(in_int8(file)) >= 20
    assert characters(fast) == characters(plain)
    assert len(characters(fast)) > 25
    assert not np.array_equal(fast, plain)
    assert np.array_equal(*read(line_of(text, blur=6)))
    assert np.array_equal(*read(line_of("")))


@pytest.mark.parametrize("as_nodes", [False, True])
@pytest.mark.parametrize(
    ("inputs", "attributes", "after", "products"),
    [
        (["x", "w", "b"], {}, [("Relu", ["y"], "out")], 1),
        (["x", "w"], {}, [("Identity", ["y"], "z"), ("Add", ["z", "planes"], "out")], 1),
        (["x", "w"], {}, [("Add", ["y", "planes"], "z"), ("Add", ["z", "y"], "out")], 1),
        (["x", "w"], {}, [("Add", ["y", "row"], "out")], 1),
        (["x", "w"], {"strides": [2, 1]}, [("Relu", ["y"], "out")], 0),
        (["x", "w"], {"pads": [1, 1, 1, 1]}, [("Relu", ["y"], "out")], 0),
    ],
)
def test_a_convolution_gives_the_same_however_it_was_exported(
    tmp_path, as_nodes, inputs, attributes, after, products
):
    chance = np.random.default_rng(0)
    shapes = {"w": (WIDE, WIDE, 1, 1), "b": (WIDE,), "planes": (1, WIDE, 1, 1), "row": (WIDE,)}
    tensors = [
        numpy_helper.from_array(
            chance.normal(0, 0.1 if name == "w" else 1, shape).astype("f"), name
        )
        for name, shape in shapes.items()
    ]
    nodes = [helper.make_node("Constant", [], [t.name], value=t) for t in tensors if as_nodes]
    nodes.append(helper.make_node("Conv", inputs, ["y"], **attributes))
    nodes += [helper.make_node(kind, given, [result]) for kind, given, result in after]
    ends = ([helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None)] for n in ("x", "out"))
    graph = helper.make_graph(nodes, "one", *ends, [] if as_nodes else tensors)
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 11)])
    onnx.save(model, file := tmp_path / "one.onnx")
    values = chance.normal(size=(1, WIDE, 4, WIDE)).astype("f")

    rewritten = in_int8(file)

    plain, fast = (outputs_of(one, values) for one in (str(file), rewritten))
    assert products_in(rewritten) == products
    assert np.linalg.norm(fast - plain) < 0.03 * np.linalg.norm(plain)
