"""What is measured: a folder for each case, with the files that the exporter writes."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..harness import tools
from ..harness.tools import Failure
from ..harness.workloads import WORKLOADS, Workload

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

# The arguments of spvgen-export.
MODELS = {
    "resnet18": ["timm/resnet18.a1_in1k"],
    "minilm": [MINILM],
    "minilm_dynamic": [MINILM, "--dynamic"],
    "distilgpt2": ["distilbert/distilgpt2"],
}
NAMES = [*MODELS, *(workload.name for workload in WORKLOADS)]

TOLERANCE = 1e-3


@dataclass(frozen=True)
class Case:
    name: str
    folder: Path

    @property
    def source(self) -> Path:
        return self.folder / "model.mlir"

    @property
    def inputs(self) -> list[Path]:
        return sorted(self.folder.glob("input*.npy"))

    def error(self, results: Path) -> float:
        """Returns the greatest relative L2 error among result0.npy and its siblings in a folder."""
        expected = self.folder.glob("expected*.npy")
        return max(relative_error(results / path.name.replace("expected", "result"), path) for path in expected)


def relative_error(result: Path, expected: Path, tolerance: float = TOLERANCE) -> float:
    """Returns the relative L2 error of one .npy file against another, or fails if that is too great."""
    got, want = np.load(result), np.load(expected).astype(np.float64)
    if got.shape != want.shape:
        raise Failure(f"wrong result: the shape is {got.shape}, not {want.shape}")
    error = float(np.linalg.norm(got - want) / np.linalg.norm(want))
    if not error <= tolerance:
        raise Failure(f"wrong result: the relative L2 error is {error:.2g}")
    return error


def select(names: list[str]) -> list[str]:
    """Expands the words "models" and "workloads"."""
    groups = {"models": list(MODELS), "workloads": NAMES[len(MODELS) :]}
    chosen = [name for word in names for name in groups.get(word, [word])]
    for name in chosen:
        if name not in NAMES:
            raise Failure(f"there is no case {name!r}; there are: {', '.join([*groups, *NAMES])}")
    return chosen or NAMES


def prepare(name: str, cache: Path) -> Case:
    case = Case(name, cache / name)
    if name not in MODELS:
        write_workload(next(each for each in WORKLOADS if each.name == name), case)
    elif not (case.folder / "model.manifest").exists():
        tools.call([sys.executable, "-m", "spvgen_export", *MODELS[name], "-o", case.folder])
    return case


def write_workload(workload: Workload, case: Case) -> None:
    if case.source.exists() and case.source.read_bytes() == workload.source.read_bytes():
        return
    case.folder.mkdir(parents=True, exist_ok=True)
    inputs = workload.inputs()
    for i, array in enumerate(inputs):
        np.save(case.folder / f"input{i}.npy", array)
    np.save(case.folder / "expected0.npy", workload.reference(*(each.astype(np.float64) for each in inputs)))
    shutil.copyfile(workload.source, case.source)
