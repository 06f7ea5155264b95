"""Spells out the ops that torch-mlir lowers badly, or not at all."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

aten = torch.ops.aten


def table() -> dict[Any, Any]:
    return {**get_decomposition_table(), aten.var_mean.correction: var_mean, aten.var.correction: var}


def var_mean(
    x: Any, dim: Sequence[int] | None = None, *, correction: float | None = None, keepdim: bool = False
) -> tuple[Any, Any]:
    """torch-mlir would compute every normalization layer in f64, which many devices lack."""
    dims = list(dim or range(x.dim()))
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    mean = wide.mean(dims, keepdim=True)
    deviation = wide - mean
    count = math.prod(x.shape[d] for d in dims) - (1 if correction is None else correction)
    variance = (deviation * deviation).sum(dims, keepdim=keepdim) / (
        count if correction == 0 else torch.sym_max(count, 0)
    )
    return variance.to(x.dtype), mean.reshape(variance.shape).to(x.dtype)


def var(x: Any, dim: Sequence[int] | None = None, *, correction: float | None = None, keepdim: bool = False) -> Any:
    return var_mean(x, dim, correction=correction, keepdim=keepdim)[0]
