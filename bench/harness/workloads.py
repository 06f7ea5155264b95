"""The eight workloads: their inputs, their right results, and the grids of their GLSL kernels."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tools import BASELINES, Device, Failure

Array = NDArray[Any]
Defines = Mapping[str, int]
Grids = list[tuple[int, ...]]  # one for each stage


@dataclass(frozen=True)
class Workload:
    name: str
    shapes: list[tuple[int, ...]]
    reference: Callable[..., Any]
    naive: Grids
    tuned: Callable[[Defines], Grids]
    atol: float
    rtol: float = 2e-4
    flops: int = 0  # without it the rate is in GB/s, counting each input and the output once

    @property
    def source(self) -> Path:
        return BASELINES / f"{self.name}.mlir"

    def inputs(self) -> list[Array]:
        rng = np.random.default_rng(WORKLOADS.index(self))
        if self.atol == self.rtol == 0:
            # Sums of these small integers are exact in f32 in any order, so no lost element goes unseen.
            return [rng.integers(1, 4, shape).astype(np.float32) for shape in self.shapes]
        return [rng.standard_normal(shape).astype(np.float32) for shape in self.shapes]

    def spvgen_arguments(self, device: Device, inputs: list[Array], folder: Path) -> list[object]:
        """Saves the inputs in folder, and returns the arguments of `spvgen run` and `spvgen bench`."""
        arguments: list[object] = [self.source, "--entry", "main", "--device", device.kind]
        for i, array in enumerate(inputs):
            path = folder / f"input{i}.npy"
            np.save(path, array)
            arguments += ["--input", f"@{path}"]
        return arguments

    def check(self, got: Array, want: Array) -> None:
        if got.dtype != np.float32 or got.shape != want.shape:
            raise Failure(f"wrong result: {got.dtype}{got.shape}, expected float32{want.shape}")
        good = np.abs(got - want) <= self.atol + self.rtol * np.abs(want)
        if not good.all():
            i = int(np.argmin(good))
            raise Failure(
                f"wrong result: {good.size - good.sum()} of {good.size} elements differ; "
                f"element {i} is {got.flat[i]}, expected {want.flat[i]}"
            )


def conv2d(x: Array, w: Array) -> Any:
    windows = np.lib.stride_tricks.sliding_window_view(x, (1, 1, 3, 3))[:, :, :, :, 0, 0]
    return np.einsum("nchwij,fcij->nfhw", windows, w, optimize=True)


def softmax(x: Array) -> Any:
    e = np.exp(x - x.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)


def layernorm(x: Array, gamma: Array, beta: Array) -> Any:
    return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * gamma + beta


def gelu(x: Array, a: Array, b: Array) -> Any:
    t = x * a + b
    return 0.5 * t * (1 + np.tanh(math.sqrt(2 / math.pi) * (t + 0.044715 * t * t * t)))


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def gemm_grid(m: int, n: int) -> Callable[[Defines], Grids]:
    def grid(p: Defines) -> Grids:
        if p.get("PANEL"):
            return [(ceil_div(n, p["TN"]), ceil_div(m, p["ROWS"]))]
        return [(ceil_div(n, p["SG"] * p["TN"]), ceil_div(m, p["TM"]))]

    return grid


WORKLOADS = [
    Workload("matmul", [(512, 512)] * 2, np.matmul, [(4096,)], gemm_grid(512, 512), atol=1e-3, flops=2 * 512**3),
    Workload(
        "matmul_odd",
        [(250, 383), (383, 301), (301,)],
        lambda a, b, c: np.maximum(a @ b + c, 0),
        [(1176,)],
        gemm_grid(250, 301),
        atol=1e-3,
        flops=2 * 250 * 383 * 301,
    ),
    Workload("matvec", [(2048, 2048), (2048,)], np.matmul, [(32,)], lambda p: [(2048 // p["ROWS"],)], atol=2e-3),
    Workload(
        "conv2d",
        [(1, 32, 58, 58), (32, 32, 3, 3)],
        conv2d,
        [(1568,)],
        lambda p: [(ceil_div((56 // p["TH"]) * (56 // p["TW"]), p["SG"]), 32 // p["TF"])],
        atol=1e-3,
        flops=2 * 32 * 56 * 56 * 288,
    ),
    Workload("softmax", [(1024, 1024)], softmax, [(16,), (16384,)], lambda _: [(1024,)], atol=1e-9),
    Workload(
        "layernorm",
        [(1024, 768), (768,), (768,)],
        layernorm,
        [(16,), (12288,)],
        lambda p: [(1024 // p["ROWS"],)],
        atol=1e-4,
    ),
    Workload("sum", [(1 << 22,)], np.sum, [(32,), (1,)], lambda p: [(p["GROUPS"],), (1,)], atol=0, rtol=0),
    Workload(
        "gelu",
        [(1 << 22,)] * 3,
        gelu,
        [(32, 2048)],
        lambda p: [(524288 // (p["SG"] * p["U"] * p["STEPS"]),)],
        atol=1e-4,
    ),
]


def select(text: str) -> list[Workload]:
    """Returns the workload named text, or else those whose name contains it."""
    chosen = [w for w in WORKLOADS if w.name == text] or [w for w in WORKLOADS if text in w.name]
    if not chosen:
        raise Failure(f"no workload matches {text!r}; there are: {', '.join(w.name for w in WORKLOADS)}")
    return chosen
