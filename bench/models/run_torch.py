"""Times the cases in PyTorch on the CPU."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from spvgen_export import Sizes, hub

from .cases import MODELS, Case

F = torch.nn.functional

WORKLOADS: dict[str, Callable[..., Any]] = {
    "matmul": torch.matmul,
    "matmul_odd": lambda a, b, c: torch.addmm(c, a, b).relu(),
    "matvec": torch.mv,
    "conv2d": F.conv2d,
    "softmax": lambda x: x.softmax(1),
    "layernorm": lambda x, gamma, beta: F.layer_norm(x, gamma.shape, gamma, beta),
    "sum": torch.sum,
    "gelu": lambda x, a, b: F.gelu(torch.addcmul(b, x, a), approximate="tanh"),
}


def milliseconds(case: Case, seconds: float) -> float:
    function = hub.load(MODELS[case.name][0], Sizes()).module.eval() if case.name in MODELS else WORKLOADS[case.name]
    inputs = [torch.from_numpy(np.load(path)) for path in case.inputs]
    times: list[float] = []
    with torch.inference_mode():
        function(*inputs)
        while sum(times) < seconds:
            start = time.perf_counter()
            function(*inputs)
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3
