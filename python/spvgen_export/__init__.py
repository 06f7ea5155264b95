"""Exports PyTorch models as linalg-on-tensors MLIR for spvgen."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import folder
from .options import ExportError, Sizes

__all__ = ["ExportError", "Sizes", "export"]


def export(
    model: Any,
    out: str | os.PathLike[str],
    inputs: Sequence[Any] | None = None,
    *,
    dynamic_shapes: Any = None,
    sizes: Sizes | None = None,
) -> Path:
    """Writes model.mlir, sample inputs and PyTorch's results to the folder out, and returns the path of model.mlir.

    model is a torch.nn.Module, which needs a tuple of tensors as inputs, and may have dynamic_shapes as
    torch.export.export takes them. Or it is the name or folder of a transformers or timm model, whose inputs
    are made up in the given sizes. The program is run and compared with PyTorch before it is written.
    A failure raises ExportError.
    """
    named = isinstance(model, str | os.PathLike)
    if named and (inputs is not None or dynamic_shapes is not None):
        raise ExportError("a model given by name takes sizes, not inputs or dynamic_shapes")
    if not named and (not isinstance(inputs, Sequence) or sizes is not None):
        raise ExportError("a module takes a tuple of inputs, and no sizes")
    try:
        folder.check(Path(out))
        # These take seconds to import, so they wait until the arguments are known to be good.
        from . import convert

        if named:
            from . import hub

            job = hub.load(os.fspath(model), sizes or Sizes())
        else:
            job = convert.Job(model, tuple(inputs or ()), dynamic_shapes)
        convert.export(job, Path(out))
    except ExportError:
        raise
    except Exception as problem:  # the libraries have no common type for what they refuse
        raise ExportError(f"{type(problem).__name__}: {problem}") from problem
    return Path(out) / folder.PROGRAM
