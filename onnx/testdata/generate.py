"""Writes cases.zip: each model of cases.txt, with seeded inputs and ONNX Runtime's results.

An input whose name starts with w becomes an initializer. Signed integers lie in [-4, 4), to serve as indices.
"""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

SIZES = {"N": 3, "M": 5, "H": 8, "One": 1, "One2": 1}


def sample(value: Any, random: Any) -> Any:
    dtype = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
    shape = [SIZES.get(d.dim_param, d.dim_value) for d in value.type.tensor_type.shape.dim]
    if dtype.kind == "f":
        return random.uniform(-1.2, 1.2, shape).astype(dtype)
    low, high = {"uint8": (0, 256), "uint4": (0, 16), "int8": (-128, 128)}.get(dtype.name, (-4, 4))
    return random.integers(low, high, shape).astype(dtype)


def files(paragraph: str) -> dict[str, bytes]:
    opset, text = paragraph.split(" ", 1)
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1, "local": 1]> {text}'
    )
    graph, random = model.graph, np.random.default_rng(1)
    inputs = {value.name: sample(value, random) for value in graph.input}
    for value in [value for value in graph.input if value.name.startswith("w")]:
        graph.initializer.append(onnx.numpy_helper.from_array(inputs.pop(value.name), value.name))
        graph.input.remove(value)
    written = {f"{graph.name}/model.onnx": model.SerializeToString()}
    # With more threads, a quantized LSTM scales each thread's share of the batch apart.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    results = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)
    for kind, arrays in (("input", list(inputs.values())), ("expected", results)):
        for i, array in enumerate(arrays):
            np.save(buffer := io.BytesIO(), array)
            written[f"{graph.name}/{kind}{i}.npy"] = buffer.getvalue()
    return written


def main() -> None:
    here = Path(__file__).parent
    with zipfile.ZipFile(here / "cases.zip", "w") as archive:
        for paragraph in (here / "cases.txt").read_text().strip().split("\n\n")[1:]:
            for name, content in files(paragraph).items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
