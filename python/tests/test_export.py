"""Exports small models, and runs them with the spvgen at the root of the checkout. These need PyTorch."""

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
import transformers

from spvgen_export import ExportError, Sizes, export, rewrites

from . import networks

SPVGEN = os.environ.get("SPVGEN", str(Path(__file__).resolve().parents[2] / "spvgen"))
AUTO = torch.export.Dim.AUTO
BYTES = torch.tensor([[0, 127, 128, 200], [255, 1, 3, 130]], dtype=torch.uint8)


class Export(unittest.TestCase):
    def setUp(self) -> None:
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_export(self, *inputs: Any) -> list[Any]:
        """Runs on the given inputs, or else the exported ones."""
        for i, tensor in enumerate(inputs):
            np.save(self.out / f"input{i}.npy", tensor.numpy())
        arguments = [f"--input=@{path}" for path in sorted(self.out.glob("input*.npy"))]
        command = [SPVGEN, "run", f"{self.out}/model.mlir", "--device=go", f"--output-dir={self.out}", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return [np.load(path) for path in sorted(self.out.glob("result*.npy"), key=lambda path: int(path.stem[6:]))]

    def check_export(self) -> None:
        for got, path in zip(self.run_export(), sorted(self.out.glob("expected*.npy")), strict=True):
            np.testing.assert_allclose(got, np.load(path), atol=1e-4)

    def check_function(self, function: Callable[..., Any], *calls: tuple[Any, ...], dynamic: Any = None) -> None:
        """Exports with the first inputs, and runs on the others."""
        export(networks.Function(function), self.out, calls[0], dynamic_shapes=dynamic and (dynamic,))
        for inputs in calls[1:]:
            for got, want in zip(self.run_export(*inputs), function(*inputs), strict=True):
                torch.testing.assert_close(torch.from_numpy(got), want, equal_nan=True)

    def test_uint8(self) -> None:
        def function(x: Any) -> Any:
            return x / 255, x + x, x // 3, x > 100, x.sum(), *x.max(1), x >> 1, x.sort().values, x.long()

        self.check_function(function, (BYTES // 2,), (BYTES,))

    def test_integers(self) -> None:
        def function(x: Any, y: Any) -> Any:
            return x**0, x**3, x**y, 3 ** y.abs(), x.int() ** 5, x // y, x // -7, x % y

        x, y = torch.tensor([0, 2, -3, 1, -1, 2**55 + 3]), torch.tensor([3, -2, 39, -3, -5, 3])
        self.check_function(function, (x % 5, y % 2 + 1), (x, y))

    def test_two_dynamic_axes(self) -> None:
        def function(x: Any, w: Any) -> Any:
            return torch.nn.functional.linear(x, w), x.flatten(), x.reshape(x.shape[1], x.shape[0], 2, 3)

        calls = [(torch.randn(*shape, 6), torch.randn(2, 6)) for shape in [(3, 4), (2, 5), (1, 1), (7, 1)]]
        self.check_function(function, *calls, dynamic=({0: AUTO, 1: AUTO}, None))

    def test_nan_and_negative_padding(self) -> None:
        def function(x: Any) -> Any:
            bounded = x.clamp(-1, 1), torch.nn.functional.relu6(x), torch.maximum(x, x.flip(1)), x.minimum(x.flip(1))
            return *bounded, x.argmax(), x.argmin(1, True), *x.max(1), torch.nn.functional.pad(x, (1, -1, -1, 0))

        harsh = torch.tensor([[9, -2, 0.5], [torch.inf, 1, torch.nan]])
        self.check_function(function, (torch.randn(4, 3),), (harsh,), dynamic=({0: AUTO},))

    def test_negative_indices(self) -> None:
        def function(x: Any, i: Any) -> Any:
            return x[i], x.index_put((i,), torch.tensor(9.0)), x.index_put((i,), torch.tensor(1.0), accumulate=True)

        calls = (torch.randn(4), torch.tensor([0, 1])), (torch.randn(5), torch.tensor([-1, 2]))
        self.check_function(function, *calls, dynamic=({0: AUTO}, None))

    def test_floor_division_of_floats(self) -> None:
        x, y = torch.tensor([1, -1, 7, torch.inf, -torch.inf, 3]), torch.tensor([0.1, 0.1, -2, 3, 1, 0])
        self.check_function(lambda x, y: (x // y, x % y, x.fmod(y), x**0.5), (torch.rand(6), torch.rand(6)), (x, y))

    def test_empty_tensors(self) -> None:
        inputs = torch.randn(1, 0, 6), torch.randn(4, 6)
        self.check_function(lambda x, w: (torch.nn.functional.linear(x, w), x.sum(1)), inputs, inputs)

    def test_long_sums_of_halves(self) -> None:
        inputs = (torch.rand(2, 4096).half(),)
        self.check_function(lambda x: (x.sum(1), x.mean(), x.cumsum(1)), inputs, inputs)

    def test_sizes_that_the_trace_assumed_are_checked(self) -> None:
        def function(x: Any) -> Any:
            return (x.squeeze() if x.shape[1] > 2 and x.shape[1] % 2 == 0 else -x,)

        self.check_function(function, (torch.randn(3, 4),), (torch.randn(2, 6),), dynamic=({0: AUTO, 1: AUTO},))
        for shape in (1, 4), (3, 2), (3, 5):
            with self.assertRaisesRegex(RuntimeError, r"exported for .*input0\.shape"):
                self.run_export(torch.randn(shape))

    def test_faults_of_torch_mlir_name_the_op(self) -> None:
        for function, sample, message in [
            (lambda x: (x.t() / 255).exp(), BYTES, r"aten\.div.* at .*networks.py:\d+: .* where PyTorch gives"),
            (lambda x: x.view(0, 6) + 1, torch.randn(1, 0, 6), r"aten\.view.*crashes"),
            (lambda x: x + torch.rand_like(x), torch.randn(3), r"aten\.rand_like.* is random"),
        ]:
            with mock.patch.object(rewrites, "RULES", []), self.assertRaisesRegex(ExportError, message):
                export(networks.Function(function), self.out, (sample,))
        self.assertEqual(list(self.out.iterdir()), [])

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
        manifest = json.loads((self.out / "model.manifest").read_text())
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
