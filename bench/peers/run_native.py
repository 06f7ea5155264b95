"""Times a library on the processor, saves its first result, and prints JSON.

usage: run_native.py OpenBLAS|'ONNX Runtime' FOLDER SECONDS RESULT.npy
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import threadpoolctl

from .timing import report

THREADS = len(os.sched_getaffinity(0))


def openblas(_: Path, inputs: list[Any]) -> Callable[[], Any]:
    if [each["internal_api"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"] != ["openblas"]:
        sys.exit("this numpy does not use OpenBLAS")
    threadpoolctl.threadpool_limits(THREADS)
    a, b = inputs
    product = a @ b
    return lambda: np.matmul(a, b, out=product)


def onnx_runtime(folder: Path, inputs: list[Any]) -> Callable[[], Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
    named = {each.name: array for each, array in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, named)[0]


def main(library: str, folder: str, seconds: str, result: str) -> None:
    inputs = [np.load(path) for path in sorted(Path(folder).glob("input*.npy"))]
    call = {"OpenBLAS": openblas, "ONNX Runtime": onnx_runtime}[library](Path(folder), inputs)
    np.save(result, call())
    report(call, float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
