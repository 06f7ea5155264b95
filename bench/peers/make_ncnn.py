"""Exports a model of bench.models, and adds ncnn's form of it with its inputs.

usage: make_ncnn.py MODEL WORK_FOLDER
"""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spvgen_export import Sizes, hub

from ..harness import tools
from ..models import cases

F32_TAG = bytes(4)
"""ncnn expects this before most matrices."""


class Net:
    """Writes ncnn's two files."""

    def __init__(self) -> None:
        self.layers = ["Input in0 0 1 in0", "Input in1 0 1 in1"]
        self.blobs, self.data = 2, bytearray()

    def add(
        self, kind: str, inputs: list[str], settings: str = "", data: Sequence[Any] = (), results: int = 1
    ) -> list[str]:
        """Adds a layer, whose data are tensors and tags, and returns the names of its results."""
        names = [f"b{self.blobs + i}" for i in range(results)]
        self.blobs += results
        self.layers.append(f"{kind} l{len(self.layers)} {len(inputs)} {results} {' '.join(inputs + names)} {settings}")
        for each in data:
            self.data += each if isinstance(each, bytes) else each.detach().numpy().tobytes()
        return names

    def norm(self, x: list[str], layer: Any) -> list[str]:
        return self.add("LayerNorm", x, f"0={len(layer.weight)} 1={layer.eps:e} 2=1", [layer.weight, layer.bias])

    def dense(self, x: list[str], layer: Any, rows: int) -> list[str]:
        """With InnerProduct instead, MiniLM takes twice as long on lavapipe."""
        settings = f"2=0 3=1 4=0 5=1 6=1 7={rows} 8={layer.out_features} 9={layer.in_features} 10=4"
        return self.add("Gemm", x, settings, [F32_TAG, layer.weight, F32_TAG, layer.bias])

    def write(self, folder: Path, result: str) -> None:
        lines = [
            "7767517",
            f"{len(self.layers)} {self.blobs}",
            *self.layers[:-1],
            self.layers[-1].replace(result, "out0"),
        ]
        (folder / "model.ncnn.param").write_text("\n".join(lines) + "\n")
        (folder / "model.ncnn.bin").write_bytes(self.data)


def write_bert(job: Any, folder: Path) -> None:
    """ncnn has no Vulkan kernel for the embedding lookup, so the net starts from the sum of the embeddings."""
    bert, (ids, mask, segments) = job.module.model, job.inputs
    tables, length, width = bert.embeddings, ids.shape[1], bert.config.hidden_size
    x = (
        tables.word_embeddings(ids)
        + tables.token_type_embeddings(segments)
        + tables.position_embeddings.weight[:length]
    )
    np.save(folder / "in0.npy", x[0].numpy())
    np.save(folder / "in1.npy", ((1 - mask) * -1e4).expand(length, length).contiguous().numpy())
    net = Net()
    masks = net.add("Split", ["in1"], results=len(bert.encoder.layer))
    x = net.norm(["in0"], tables.LayerNorm)
    for layer, mask in zip(bert.encoder.layer, masks, strict=True):
        attention = layer.attention
        products = [attention.self.query, attention.self.key, attention.self.value, attention.output.dense]
        data = [item for each in products for item in (F32_TAG, each.weight, each.bias)]
        settings = f"0={width} 1={bert.config.num_attention_heads} 2={width * width} 5=1"
        skip, x = net.add("Split", x, results=2)
        x = net.add("MultiHeadAttention", [x, mask], settings, data)
        skip, x = net.add("Split", net.norm(net.add("BinaryOp", [skip, *x]), attention.output.LayerNorm), results=2)
        x = net.dense(net.add("GELU", net.dense([x], layer.intermediate.dense, length)), layer.output.dense, length)
        x = net.norm(net.add("BinaryOp", [skip, *x]), layer.output.LayerNorm)
    net.write(folder, x[0])


def convert_with_pnnx(job: Any, folder: Path) -> None:
    (image,) = job.inputs
    np.save(folder / "in0.npy", image[0].numpy())
    pnnx = Path(sys.executable).with_name("pnnx")
    shape = ",".join(map(str, image.shape))
    with tempfile.TemporaryDirectory() as scratch:
        source = shutil.copy(folder.parent / "model.onnx", scratch)
        outputs = [f"ncnn{kind}={folder}/model.ncnn.{kind}" for kind in ("param", "bin")]
        tools.call([pnnx, source, f"inputshape=[{shape}]", "fp16=0", *outputs])


CONVERTERS = {"resnet18": convert_with_pnnx, "minilm": write_bert}


def main(name: str, work: str) -> None:
    torch.set_grad_enabled(False)
    partial = cases.prepare(name, Path(work)).folder / "ncnn.partial"
    partial.mkdir(exist_ok=True)
    job = hub.load(cases.MODELS[name][0], Sizes())
    job.module.eval()
    torch.onnx.export(job.module, job.inputs, partial.parent / "model.onnx", input_names=job.input_names, dynamo=False)
    CONVERTERS[name](job, partial)
    shutil.rmtree(partial.with_suffix(""), ignore_errors=True)
    partial.rename(partial.with_suffix(""))


if __name__ == "__main__":
    main(*sys.argv[1:])
