"""Writes the files of an export."""

import json
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]

OURS = re.compile(r"model\.(mlir|json)|(input|expected)\d+\.npy|vocab\.txt")


def named(names: Sequence[str], prefix: str, arrays: Sequence[NDArray[Any]]) -> Arrays:
    """Pairs arrays with their names, or numbers them if there are none."""
    return dict(zip(names or [f"{prefix}{i}" for i in range(len(arrays))], arrays, strict=True))


def write(
    out: Path, print_mlir: Callable[[BinaryIO], object], inputs: Arrays, results: Arrays, vocabulary: Sequence[str]
) -> None:
    """Replaces an earlier export in out, once every new file is whole. Other files stay."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".partial") as name:
        staged = Path(name)
        with (staged / "model.mlir").open("wb") as file:
            print_mlir(file)
        manifest = {"inputs": save(staged, "input", inputs), "results": save(staged, "expected", results)}
        (staged / "model.json").write_text(json.dumps(manifest, indent=2) + "\n")
        if vocabulary:
            lines = "".join(token.replace("\n", "\\n") + "\n" for token in vocabulary)
            (staged / "vocab.txt").write_bytes(lines.encode())
        for old in earlier_files(out):
            old.unlink(missing_ok=True)
        for path in sorted(staged.iterdir()):
            path.replace(out / path.name)


def earlier_files(out: Path) -> list[Path]:
    """Returns the files of an earlier export, which may have had more inputs than the new one."""
    if not (out / "model.json").exists():
        return []
    return [path for path in out.iterdir() if OURS.fullmatch(path.name)]


def save(folder: Path, prefix: str, arrays: Arrays) -> list[dict[str, object]]:
    """Saves numbered arrays, and returns their entries for model.json."""
    entries: list[dict[str, object]] = []
    for i, (name, array) in enumerate(arrays.items()):
        file = f"{prefix}{i}.npy"
        np.save(folder / file, array)
        entries.append({"name": name, "file": file, "dtype": str(array.dtype), "shape": array.shape})
    return entries
