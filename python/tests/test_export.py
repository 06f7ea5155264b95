"""Exports small models, and runs them with the spvgen at the root of the checkout. These need PyTorch."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from spvgen_export import ExportError, Sizes, export

from . import networks

SPVGEN = os.environ.get("SPVGEN", str(Path(__file__).resolve().parents[2] / "spvgen"))


class Export(unittest.TestCase):
    def setUp(self) -> None:
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_export(self, *inputs: Any) -> list[Any]:
        """Runs on the given inputs, or else the exported ones."""
        for i, tensor in enumerate(inputs):
            np.save(self.out / f"input{i}.npy", tensor.numpy())
        arguments = [f"--input=@{path}" for path in sorted(self.out.glob("input*.npy"))]
        command = [SPVGEN, "run", f"{self.out}/model.mlir", "--device=go", f"--output-dir={self.out}", *arguments]
        subprocess.run(command, check=True)
        return [np.load(path) for path in sorted(self.out.glob("result*.npy"))]

    def check_export(self) -> None:
        for got, path in zip(self.run_export(), sorted(self.out.glob("expected*.npy")), strict=True):
            np.testing.assert_allclose(got, np.load(path), atol=1e-4)

    def test_module(self) -> None:
        module, inputs = networks.vision()
        export(module, self.out, inputs)
        self.assertTrue(module.training)
        self.check_export()

    def test_another_length(self) -> None:
        module, inputs, dynamic_shapes = networks.text()
        export(module, self.out, inputs, dynamic_shapes=dynamic_shapes)
        other = torch.randint(0, 20, (2, 5)), torch.ones(2, 5, dtype=torch.int64)
        np.testing.assert_allclose(self.run_export(*other)[0], module.eval()(*other).detach(), atol=1e-4)

    def test_transformers_folder(self) -> None:
        config = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, vocab_size=30, bos_token_id=0, eos_token_id=0)
        transformers.GPT2LMHeadModel(config).save_pretrained(self.out / "saved")
        export(self.out / "saved", self.out, sizes=Sizes(batch=2, sequence=9, dynamic=True))
        manifest = json.loads((self.out / "model.json").read_text())
        self.assertEqual([(each["name"], each["shape"]) for each in manifest["results"]], [("logits", [2, 9, 30])])
        self.check_export()

    def test_refusals(self) -> None:
        with self.assertRaisesRegex(ExportError, "changes its inputs"):
            export(torch.nn.ReLU(inplace=True), self.out, (torch.randn(3),))
        with self.assertRaisesRegex(ExportError, "every input must be a tensor"):
            export(torch.nn.ReLU(), self.out, (3,))
        with self.assertRaisesRegex(ExportError, "cannot read the configuration"):
            export(self.out, self.out)
        self.assertEqual(list(self.out.iterdir()), [])
