"""Tests of the parts that do not need PyTorch."""

import contextlib
import io
import json
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from typing import BinaryIO

import numpy as np

from spvgen_export import ExportError, Sizes, export, folder
from spvgen_export.__main__ import main
from spvgen_export.inputs import Input, sample_inputs

BERT = SimpleNamespace(vocab_size=50, type_vocab_size=2, max_position_embeddings=64)
TEXT = ["input_ids", "attention_mask", "token_type_ids"]


def shapes(inputs: list[Input]) -> dict[str, tuple[int, ...]]:
    return {each.name: each.value.shape for each in inputs}


class Inputs(unittest.TestCase):
    def test_text_has_padding_and_two_segments(self) -> None:
        ids, mask, types = sample_inputs(BERT, "input_ids", TEXT, Sizes(batch=2, sequence=8))
        self.assertEqual((ids.value.shape, ids.value.dtype), ((2, 8), np.int64))
        self.assertTrue(((ids.value >= 0) & (ids.value < 50)).all())
        self.assertEqual(mask.value[1].tolist(), [1, 1, 1, 1, 1, 1, 1, 0])
        self.assertEqual(types.value[1].tolist(), [0, 0, 0, 0, 0, 1, 1, 1])

    def test_each_text_ends_once(self) -> None:
        config = SimpleNamespace(vocab_size=3, eos_token_id=2)
        (ids,) = sample_inputs(config, "input_ids", [], Sizes(batch=2, sequence=16))
        self.assertEqual(np.argwhere(ids.value == 2).tolist(), [[0, 13], [1, 13]])

    def test_images_and_sound(self) -> None:
        vit = SimpleNamespace(image_size=32, num_channels=1)
        self.assertEqual(shapes(sample_inputs(vit, "pixel_values", [], Sizes())), {"pixel_values": (1, 1, 32, 32)})
        self.assertEqual(shapes(sample_inputs(vit, "pixel_values", [], Sizes(image=8))), {"pixel_values": (1, 1, 8, 8)})
        whisper = SimpleNamespace(num_mel_bins=80, max_source_positions=1500, vocab_size=9)
        self.assertEqual(
            shapes(sample_inputs(whisper, "input_features", ["decoder_input_ids"], Sizes(sequence=4))),
            {"input_features": (1, 80, 3000), "decoder_input_ids": (1, 4)},
        )

    def test_refusals(self) -> None:
        for main_input, sizes, message in [
            ("input_ids", Sizes(sequence=65), "at most 64 tokens"),
            ("pixel_values", Sizes(dynamic=True), "no sequence"),
            ("past_values", Sizes(), "cannot make up the input past_values"),
        ]:
            with self.assertRaisesRegex(ExportError, message):
                sample_inputs(BERT, main_input, [], sizes)


class Files(unittest.TestCase):
    def setUp(self) -> None:
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))
        arrays = folder.named([], "input", [np.zeros(2, np.float32), np.ones((1, 3), np.int64)])
        folder.write(self.out, lambda file: file.write(b"old"), arrays, {"logits": np.ones(4)}, ["a", "b\nc"])

    def test_contents(self) -> None:
        manifest = json.loads((self.out / "model.manifest").read_text())
        self.assertEqual(
            manifest["inputs"][1], {"name": "input1", "file": "input1.npy", "dtype": "int64", "shape": [1, 3]}
        )
        self.assertEqual(np.load(self.out / manifest["results"][0]["file"]).tolist(), [1] * 4)
        self.assertEqual((self.out / "vocab.txt").read_text(), "a\nb\\nc\n")

    def test_a_new_export_replaces_only_the_old(self) -> None:
        (self.out / "input7.npy").touch()
        folder.write(self.out, lambda file: file.write(b"new"), {"x": np.ones(1)}, {}, [])
        names = sorted(path.name for path in self.out.iterdir())
        self.assertEqual(names, ["input0.npy", "input7.npy", "model.manifest", "model.mlir"])

    def test_other_files_and_read_only_ones_stay(self) -> None:
        def again(inputs: int) -> None:
            arrays = folder.named([], "input", [np.ones(1)] * inputs)
            folder.write(self.out, lambda file: file.write(b"new"), arrays, {}, [])

        (self.out / "input2.npy").write_text("mine")
        with self.assertRaisesRegex(ExportError, "input2.npy is not listed"):
            again(3)
        (self.out / "vocab.txt").chmod(0o444)
        with self.assertRaisesRegex(ExportError, "vocab.txt is read-only"):
            again(1)
        (self.out / "model.manifest").unlink()
        with self.assertRaisesRegex(ExportError, "model.mlir is not listed"):
            export("a/b", self.out)
        self.assertEqual([(self.out / name).read_text() for name in ("input2.npy", "model.mlir")], ["mine", "old"])

    def test_a_failure_leaves_the_old(self) -> None:
        def fail(file: BinaryIO) -> None:
            file.write(b"half")
            raise OSError("no space")

        before = sorted(self.out.iterdir())
        with self.assertRaises(OSError):
            folder.write(self.out, fail, {}, {}, [])
        self.assertEqual((sorted(self.out.iterdir()), (self.out / "model.mlir").read_text()), (before, "old"))


class Usage(unittest.TestCase):
    def test_command(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        script = scratch / "net.py"
        script.write_text("def make(): return 1")
        for arguments, message in [
            (["a/b", "--batch", "0"], "batch must be at least 1, not 0"),
            (["a/b", "--dynamic", "--sequence", "1"], "a sample of at least 2"),
            (["a/b", "-o", str(script)], "is not a folder"),
            ([f"{script}:make", "-o", f"{script}/out"], "is not a folder"),
            ([f"{script}"], "name the function"),
            ([f"{scratch}/none.py:make"], "there is no file"),
            ([f"{script}:other"], "has no function other"),
            ([f"{script}:make"], "must return (module, inputs)"),
            ([f"{script}:make", "--batch", "2"], "--batch is for a model given by name"),
        ]:
            with self.subTest(arguments), contextlib.redirect_stderr(io.StringIO()) as printed:
                self.assertEqual(main(["-o", str(scratch / "out"), *arguments]), 1)
                self.assertIn(message, printed.getvalue())
        self.assertFalse((scratch / "out").exists())

    def test_function(self) -> None:
        with self.assertRaisesRegex(ExportError, "takes sizes"):
            export("a/b", "out", ())
        with self.assertRaisesRegex(ExportError, "takes a tuple of inputs"):
            export(object(), "out")
