"""Lowers a graph, runs the program, and compares its results with PyTorch's."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch_mlir import ir
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras.fx_importer import FxImporter

from . import rewrites

# A float may differ by this, times its size plus the mean size in its tensor plus FLOOR.
TOLERANCE = {torch.float64: 1e-5, torch.float32: 1e-3, torch.float16: 2e-2, torch.bfloat16: 1e-1}
FLOOR = 1e-2
INTEGERS = (torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)


@dataclass(frozen=True)
class Case:
    """Inputs, and what PyTorch makes of them."""

    inputs: Sequence[Any]
    results: Sequence[Any]


def to_numpy(tensor: Any) -> Any:
    if tensor.dtype == torch.bfloat16:
        # numpy has no such type. This is what ml_dtypes saves, and spvgen reads.
        return tensor.view(torch.int16).numpy(force=True).view("V2")
    return tensor.numpy(force=True)


def attempt(program: Any, graph: Any, cases: Sequence[Case], mlir: Path) -> Iterator[str]:
    """Lowers a graph over the weights of program to the file mlir, and yields each case's fault, or "".

    The graph is used up, and the folder of mlir must be empty.
    """
    source = mlir.with_suffix(".mlirbc")
    try:
        write_torch_dialect(program, graph, source)
    except Exception as problem:  # the importer has no type of its own for what it refuses
        yield from [f"it cannot be imported: {summary(str(problem))}"] * len(cases)
        return
    files = [mlir.with_name(f"case{i}.npz") for i in range(len(cases))]
    for file, case in zip(files, cases, strict=True):
        np.savez(file, *map(to_numpy, case.inputs))
    fault = ""
    for i, case in enumerate(cases):
        results = files[i].with_suffix(".out.npz")
        if not results.exists() and not fault:
            fault = run_native(source, mlir, files[i:])
        if results.exists():
            with np.load(results) as got:
                yield difference(list(got.values()), case.results)
        else:
            yield fault
            fault = ""


def write_torch_dialect(program: Any, graph: Any, path: Path) -> None:
    for node in graph.nodes:
        if (dtype := rewrites.dtype_of(node)) not in (None, *TOLERANCE, *INTEGERS) and node.users:
            raise TypeError(f"{dtype} is not supported")
    rewrites.apply(graph)
    context = ir.Context()
    torch_dialect.register_dialect(context)
    importer = FxImporter(context=context)
    # The importer looks for every buffer in the state, which lacks those that are not persistent.
    state = {**program.state_dict, **program.constants}
    frozen = SimpleNamespace(graph=graph, graph_signature=program.graph_signature, state_dict=state, constants=state)
    importer.import_frozen_program(frozen, func_name="main")
    with path.open("wb") as file:
        importer.module.operation.write_bytecode(file)


def run_native(source: Path, mlir: Path, cases: Sequence[Path]) -> str:
    """Returns why the process failed, or ""."""
    command = [sys.executable, "-P", "-u", "-m", f"{__package__}.native", *map(str, (source, mlir, *cases))]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode == 0:
        return ""
    if done.returncode > 0:
        reason = summary(done.stderr.splitlines()[-1] if done.stderr.startswith("Traceback") else done.stderr)
    else:
        reason = summary(done.stdout) or f"it crashes ({signal.strsignal(-done.returncode)})"
    return f"{'torch-mlir gives a program that fails' if mlir.exists() else 'torch-mlir cannot lower it'}: {reason}"


def summary(text: str) -> str:
    return text.strip().removeprefix("FIX ME: ").partition("\n")[0].partition(", {")[0][:200]


def difference(results: Sequence[Any], expected: Sequence[Any]) -> str:
    """Describes the first result that is not PyTorch's, or returns ""."""
    if len(results) != len(expected):
        return f"torch-mlir gives {len(results)} results, and PyTorch {len(expected)}"
    for array, want in zip(results, expected, strict=True):
        got = (
            torch.from_numpy(array.view("i2")).view(torch.bfloat16) if array.dtype == "V2" else torch.from_numpy(array)
        )
        if (got.dtype, want.dtype) == (torch.int8, torch.uint8):
            got = got.view(torch.uint8)  # torch-mlir's integers have no sign
        if (got.dtype, got.shape) != (want.dtype, want.shape):
            return f"torch-mlir gives {got.dtype} {list(got.shape)}, and PyTorch {want.dtype} {list(want.shape)}"
        if not (same := agrees(got, want.cpu())).all():
            return f"torch-mlir gives {got[~same][0].item()} where PyTorch gives {want[~same][0].item()}"
    return ""


def agrees(got: Any, want: Any) -> Any:
    if not want.is_floating_point():
        return got == want
    tolerance, size = TOLERANCE[want.dtype], want.double().abs()
    # The error of a sum follows the size of its terms, for which the mean stands in. Masks would swamp it.
    typical = size[size < torch.finfo(want.dtype).max / 2].mean().nan_to_num().item()
    return torch.isclose(got.double(), want.double(), tolerance, tolerance * (typical + FLOOR), equal_nan=True)
