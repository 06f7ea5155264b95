"""Writes the files beside it with the formats' own packages, gguf and safetensors, which are thus the judges."""

from pathlib import Path

import gguf
import numpy as np
import safetensors.numpy

HERE = Path(__file__).parent
FORMATS = ["F16", "BF16", "Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"]
# The places of a block's f16 fields, which must be of a usual size. All other bytes are random.
HALVES = {"Q4_1": [0, 2], "Q5_1": [0, 2], "Q4_K": [0, 2], "Q5_K": [0, 2], "Q6_K": [208]}
ROWS, COLUMNS = 3, 512


def main() -> None:
    random = np.random.default_rng(1)
    out = gguf.GGUFWriter(HERE / "formats.gguf", "test")
    out.add_custom_alignment(64)
    out.add_int64("signed", -5)
    out.add_float32("float", 0.5)
    out.add_bool("flag", True)
    out.add_array("words", ["a", "", "é"])
    out.add_array("numbers", [1, -2])
    out.add_array("nested", [[1], [2, 3]])
    expected = {}
    for name in FORMATS:
        kind = gguf.GGMLQuantizationType[name]
        weights, size = gguf.GGML_QUANT_SIZES[kind]
        if weights == 1:
            data = gguf.quants.quantize(random.normal(size=(ROWS, COLUMNS)).astype(np.float32), kind)
        else:
            blocks = random.integers(0, 256, (ROWS * COLUMNS // weights, size), dtype=np.uint8)
            for at in HALVES.get(name, [0]):
                blocks[:, at : at + 2] = random.normal(0, 0.01, (len(blocks), 1)).astype(np.float16).view(np.uint8)
            data = blocks.reshape(ROWS, -1)
        out.add_tensor(name, data, raw_dtype=kind)
        expected[name] = gguf.quants.dequantize(data, kind).astype(np.float32)
    out.add_tensor("Q2_K", np.zeros((1, 84), np.uint8), raw_dtype=gguf.GGMLQuantizationType.Q2_K)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    others = {"bytes": np.array([[1, 2, 255]], np.uint8), "scalar": np.array(-7, np.int64), "empty": np.zeros((0, 2))}
    safetensors.numpy.save_file(expected | others, HERE / "expected.safetensors", {"by": "make.py"})


if __name__ == "__main__":
    main()
