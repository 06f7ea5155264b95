"""Times a net of ncnn's on Vulkan in f32, saves its first result, and prints JSON.

usage: run_ncnn.py FOLDER DEVICE_NAME SECONDS RESULT.npy
"""

import sys
from pathlib import Path
from typing import Any

import ncnn
import numpy as np

from .timing import report


def load(folder: Path, device_name: str) -> Any:
    """ncnn falls back to the CPU without a word, for the whole net or for single layers."""
    net = ncnn.Net()
    net.opt.use_vulkan_compute = True
    for option in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_packed", "bf16_storage"):
        setattr(net.opt, f"use_{option}", False)
    if net.load_param(str(folder / "model.ncnn.param")) or net.load_model(str(folder / "model.ncnn.bin")):
        sys.exit("ncnn cannot load the model")
    if not net.opt.use_vulkan_compute or ncnn.get_gpu_info(ncnn.get_default_gpu_index()).device_name() != device_name:
        sys.exit(f"ncnn does not run on {device_name}")
    if left := sorted({layer.type for layer in net.layers() if not layer.support_vulkan}):
        sys.exit(f"ncnn runs {', '.join(left)} on the CPU")
    return net


def main(folder: str, device_name: str, seconds: str, result: str) -> None:
    net = load(Path(folder), device_name)
    # A Mat does not keep its array alive.
    arrays = {path.stem: np.load(path) for path in Path(folder).glob("in*.npy")}
    inputs = {name: ncnn.Mat(array).clone() for name, array in arrays.items()}

    def call() -> Any:
        with net.create_extractor() as extractor:
            for name, value in inputs.items():
                extractor.input(name, value)
            status, output = extractor.extract("out0")
        if status:
            sys.exit(f"ncnn failed with {status}")
        return np.array(output)

    np.save(result, call()[None])  # ncnn has no dimension for the batch
    report(call, float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
