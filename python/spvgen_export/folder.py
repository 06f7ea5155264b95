"""Writes the files of an export, and replaces no others."""

import json
import re
import stat
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from .options import ExportError

Arrays = Mapping[str, NDArray[Any]]

PROGRAM, VOCABULARY = "model.mlir", "vocab.txt"
# Any name that ends in .json could be that of a plan from `spvgen compile`.
MANIFEST = "model.manifest"


def named(names: Sequence[str], prefix: str, arrays: Sequence[NDArray[Any]]) -> Arrays:
    """Pairs arrays with their names, or numbers them if there are none."""
    return dict(zip(names or [f"{prefix}{i}" for i in range(len(arrays))], arrays, strict=True))


def file_names(inputs: int, results: int, vocabulary: bool) -> list[str]:
    arrays = [f"input{i}.npy" for i in range(inputs)] + [f"expected{i}.npy" for i in range(results)]
    return [PROGRAM, MANIFEST, *arrays, *([VOCABULARY] if vocabulary else [])]


def check(out: Path, names: Iterable[str] = (PROGRAM, MANIFEST)) -> None:
    """Refuses a folder that cannot be written, or in which the named files would replace what is not ours."""
    existing = next(each for each in (out, *out.absolute().parents) if each.exists() or each.is_symlink())
    if not existing.is_dir():
        raise ExportError(f"{existing} is not a folder")
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as problem:
        raise ExportError(f"cannot write to {out}: {problem.strerror}") from problem
    earlier = earlier_files(out)
    for path in [*(out / name for name in names), *earlier]:
        if (path.exists() or path.is_symlink()) and (path not in earlier or path.is_dir()):
            raise ExportError(f"{path} is not listed in a {MANIFEST} as ours; move it, or choose another folder")
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise ExportError(f"{path} is read-only")


def earlier_files(out: Path) -> list[Path]:
    """Returns the files of an earlier export, which may have had more inputs than the new one."""
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        arrays = [entry["file"] for entry in manifest["inputs"] + manifest["results"]]
        arrays = [name for name in arrays if re.fullmatch(r"(input|expected)\d+\.npy", name)]
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [out / name for name in file_names(0, 0, "vocabulary" in manifest) + arrays]


def write(
    out: Path, print_mlir: Callable[[BinaryIO], object], inputs: Arrays, results: Arrays, vocabulary: Sequence[str]
) -> None:
    """Replaces an earlier export in out, once every new file is whole. Other files stay."""
    names = file_names(len(inputs), len(results), bool(vocabulary))
    out.mkdir(parents=True, exist_ok=True)
    check(out, names)
    with tempfile.TemporaryDirectory(dir=out, prefix=".partial") as scratch:
        staged = Path(scratch)
        with (staged / PROGRAM).open("wb") as file:
            print_mlir(file)
        manifest: dict[str, object] = {
            "inputs": save(staged, "input", inputs),
            "results": save(staged, "expected", results),
        }
        if vocabulary:
            lines = "".join(token.replace("\n", "\\n") + "\n" for token in vocabulary)
            (staged / VOCABULARY).write_bytes(lines.encode())
            manifest["vocabulary"] = VOCABULARY
        (staged / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        for old in earlier_files(out):
            if old.name not in names:
                old.unlink(missing_ok=True)
        for name in names:
            (staged / name).replace(out / name)


def save(folder: Path, prefix: str, arrays: Arrays) -> list[dict[str, object]]:
    """Saves numbered arrays, and returns their entries for the manifest."""
    entries: list[dict[str, object]] = []
    for i, (name, array) in enumerate(arrays.items()):
        file = f"{prefix}{i}.npy"
        np.save(folder / file, array)
        entries.append({"name": name, "file": file, "dtype": str(array.dtype), "shape": array.shape})
    return entries
