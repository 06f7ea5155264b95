"""Tests of the comparison with ncnn and llama.cpp that need neither, nor PyTorch."""

import contextlib
import io
import os
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np

from ..harness import results, tools
from ..harness.tools import ROOT, Device, Failure
from ..harness.workloads import Array
from ..models import measure
from . import decoder, race, sides
from .decoder import BLOCK, Matrix
from .install import Work

WIDTH, HIDDEN, VOCABULARY, LAYERS, HEADS, GROUPS, EPSILON = 96, 64, 11, 2, 6, 2, 1e-5
SIZE = WIDTH // HEADS
GO = Device("go", "go", (), 0, os.environ)


def random_matrix(rng: np.random.Generator, format: str, n: int, k: int) -> tuple[Matrix, Array]:
    """Returns a matrix, and the values that it stands for."""
    if format == "f16":
        values = rng.normal(0, k**-0.5, (n, k)).astype(np.float16)
        return Matrix(format, values), values.astype(np.float64)
    limit = 128 if format == "q8_0" else 8
    weights = rng.integers(-limit, limit, (n, k // BLOCK, BLOCK))
    scales = (rng.normal(0, k**-0.5, (n, k // BLOCK)) / limit).astype(np.float16)
    stored = weights if format == "q8_0" else weights[..., :16] + 8 | weights[..., 16:] + 8 << 4
    return Matrix(format, stored.astype(np.int8), scales), (weights * scales[..., None]).reshape(n, k)


def random_model(rng: np.random.Generator, format: str) -> tuple[decoder.Model, dict[str, Array]]:
    layer = {"attn_q": (WIDTH, WIDTH), "attn_k": (GROUPS * SIZE, WIDTH), "attn_v": (GROUPS * SIZE, WIDTH)}
    layer |= {"attn_output": (WIDTH, WIDTH), "ffn_gate": (HIDDEN, WIDTH), "ffn_up": (HIDDEN, WIDTH)}
    layer |= {"ffn_down": (WIDTH, HIDDEN)}
    shapes = {f"blk.{i}.{name}": shape for i in range(LAYERS) for name, shape in layer.items()}
    norms = [f"blk.{i}.{name}_norm" for i in range(LAYERS) for name in ("attn", "ffn")]
    gains = {name: rng.uniform(0.5, 1.5, WIDTH).astype(np.float32) for name in [*norms, "output_norm"]}
    matrices, weights = {}, dict(gains)
    for name, shape in {**shapes, "token_embd": (VOCABULARY, WIDTH)}.items():
        matrices[name], weights[name] = random_matrix(rng, format, *shape)
    return decoder.Model(LAYERS, HEADS, GROUPS, EPSILON, gains, matrices), weights


def reference(weights: dict[str, Array], x: Array, angles: Array, mask: Array) -> tuple[Array, Array]:
    """Runs all tokens with no cache. Returns the logits of the last, and each layer's keys and values."""

    def normalize(x: Array, name: str) -> Array:
        return np.asarray(x / np.sqrt((x * x).mean(-1, keepdims=True) + EPSILON) * weights[name])

    def rotate(x: Array) -> Array:
        turned = (x[..., : SIZE // 2] + 1j * x[..., SIZE // 2 :]) * np.exp(1j * angles[:, None])
        return np.concatenate([turned.real, turned.imag], -1)

    cache = []
    for layer in (f"blk.{i}." for i in range(LAYERS)):
        h = normalize(x, layer + "attn_norm")
        q, k, v = ((h @ weights[f"{layer}attn_{each}"].T).reshape(len(x), -1, SIZE) for each in "qkv")
        cache += [rotate(k), v]
        k, v = (each.repeat(HEADS // GROUPS, 1) for each in cache[-2:])
        odds = np.exp(np.einsum("mhd,thd->hmt", rotate(q), k) / SIZE**0.5 + mask)
        mixed = np.einsum("hmt,thd->mhd", odds / odds.sum(-1, keepdims=True), v)
        x = x + mixed.reshape(x.shape) @ weights[layer + "attn_output"].T
        gate, up = (normalize(x, layer + "ffn_norm") @ weights[layer + each].T for each in ("ffn_gate", "ffn_up"))
        x = x + (gate / (1 + np.exp(-gate)) * up) @ weights[layer + "ffn_down"].T
    return normalize(x[-1:], "output_norm") @ weights["token_embd"].T, np.stack(cache)


def write_case(program: sides.Program, rng: np.random.Generator, weights: dict[str, Array]) -> None:
    past, new = decoder.ENTRIES[program.entry]
    total = past + new
    x, angles = rng.normal(size=(total, WIDTH)), rng.uniform(-3, 3, (total, SIZE // 2))
    mask = np.triu(np.full((total, total), -1e30), 1)
    logits, cache = reference(weights, x, angles, mask)
    arguments = [each[past:] for each in (x, np.cos(angles), np.stack([-np.sin(angles), np.sin(angles)], 1), mask)]
    if past:
        arguments.append(cache[:, :past].reshape(-1, GROUPS, SIZE))
    np.savez(program.inputs[0], *(each.astype(np.float32) for each in arguments))
    np.save(program.expected[0], logits)


@dataclass
class Scripted:
    """A side that gives these times, and then fails."""

    name: str
    times: list[float]
    turns: list[str]

    def check(self) -> None:
        pass

    def time(self) -> float:
        self.turns.append(self.name)
        if not self.times:
            raise Failure("wrong result")
        return self.times.pop(0)


class Peers(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.races = race.Races(Path("spvgen"), None, GO, Work(self.folder / "work", self.folder / "env"))

    def test_the_decoder_agrees_with_numpy(self) -> None:
        spvgen, rng = self.folder / "spvgen", np.random.default_rng(0)
        tools.call(["go", "build", "-C", ROOT, "-o", spvgen, "./cmd/spvgen"])
        for format in decoder.FORMATS:
            model, weights = random_model(rng, format)
            for entry in decoder.ENTRIES:
                program = sides.decoder_step(self.folder, format, entry)
                decoder.write(program.source, model)
                write_case(program, rng, weights)
                with self.subTest(format=format, entry=entry):
                    sides.Spvgen(spvgen, GO, program).check()
        np.save(program.expected[0], np.load(program.expected[0]) * 1.001)
        with self.assertRaisesRegex(Failure, "wrong result"):
            sides.FirstResult(spvgen, GO, program).time()

    def test_a_ratio_is_the_median_of_those_of_the_rounds(self) -> None:
        turns: list[str] = []
        row = race.take_turns(Scripted("a", [1, 2, 10], turns), Scripted("b", [3, 20, 20], turns), 3)
        self.assertEqual("".join(turns), "abbaab")
        self.assertEqual(race.cells(row), ["2.0", "b", "20.0", "3.00", "2.00 to 10.00"])

    def test_a_peer_may_fail_but_not_spvgen(self) -> None:
        row = race.take_turns(Scripted("a", [1, 1, 1], []), Scripted("b", [3], []), 3)
        self.assertEqual(race.cells(row), ["1.0", "b", "wrong result", "-", "-"])
        with self.assertRaisesRegex(Failure, "wrong result"):
            race.take_turns(Scripted("a", [], []), Scripted("b", [3], []), 1)

    def test_runs_add_up_and_stay_out_of_the_chart(self) -> None:
        saved = self.folder / results.PEERS
        for label, text, ms in (("one", "q4_0", 1), ("one", "token-q4_0", 2), ("two", "token-f16", 3)):
            rivals = Scripted("a", [ms, ms], []), None
            with (
                mock.patch.object(race.Races, "decoder", return_value=rivals),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                self.races.run(text, 1, saved, label)
        times = {
            (label, name): row["spvgen_ms"]
            for label, rows in measure.read_row(saved).items()
            for name, row in rows.items()
        }
        self.assertEqual(times, {("one", "token-q4_0"): 2, ("one", "prompt-q4_0"): 1, ("two", "token-f16"): 3})
        self.assertEqual(results.load(self.folder), {})

    def test_choosing_races_installs_nothing(self) -> None:
        self.assertEqual(list(self.races.select("resnet18")), ["resnet18"])
        self.assertEqual(list(self.races.select("resnet")), ["resnet18", "resnet18-first-result"])
        with self.assertRaisesRegex(Failure, "no race matches 'gelu'"):
            self.races.select("gelu")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_llama_must_be_on_the_device(self) -> None:
        log = "using device Vulkan0 (llvmpipe)\noffloaded 31/31 layers to GPU\ngraph splits = 2\n"
        sides.check_placement(log, "llvmpipe")
        for wrong in ("", log.replace("31/", "30/"), log.replace("llvmpipe", "other"), log + "graph splits = 62"):
            with self.assertRaisesRegex(Failure, "^not all"):
                sides.check_placement(wrong, "llvmpipe")
