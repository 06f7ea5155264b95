"""Times the naive GLSL kernels on the built-in executor and on lavapipe, both through `spvgen bench`."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

from . import tools
from .tools import Device
from .workloads import Workload

SCRATCH_WORDS = 2048


def stages(spvgen: Path, device: Device, workload: Workload, folder: Path) -> list[list[object]]:
    """Runs the stages in turn, checks the result, and returns the arguments that time each."""
    inputs = workload.inputs()
    want = np.asarray(workload.reference(*[x.astype(np.float64) for x in inputs]))
    buffers = [*inputs, np.zeros(want.shape, np.float32)]
    if len(workload.naive) > 1:
        buffers.append(np.zeros(SCRATCH_WORDS, np.float32))
    folder.mkdir()
    for i, array in enumerate(buffers):
        np.save(folder / f"arg{i}.npy", array)
    timed: list[list[object]] = []
    for stage, grid in enumerate(workload.naive):
        shader = tools.shader(tools.BASELINES / f"{workload.name}.naive.comp", {"STAGE": stage})
        timed.append([shader, "--device", device.kind, "--grid", ",".join(map(str, grid))])
        timed[-1] += [f"--input=@{folder}/arg{i}.npy" for i in range(len(buffers))]
        folder = folder / "next"
        tools.call([spvgen, "run", *timed[-1], "--output-dir", folder], device.env)
    workload.check(np.load(folder / f"arg{len(inputs)}.npy"), want)
    return timed


def run(spvgen: Path, workloads: list[Workload], rounds: int) -> None:
    devices = [tools.find_device(tools.EXECUTOR), tools.find_device("lavapipe")]
    tools.print_header(f"Naive GLSL on the executor and on {devices[1].name}", "workload", "ms", "lavapipe ms", "ratio")
    ratios = []
    for workload in workloads:
        with tempfile.TemporaryDirectory() as folder:
            sides = [(each, stages(spvgen, each, workload, Path(folder, each.kind))) for each in devices]
            runs = [
                [sum(tools.spvgen_bench(spvgen, x, each.env)["median_ms"] for x in timed) for each, timed in sides]
                for _ in range(rounds)
            ]
        ratios.append(statistics.median(theirs / ours for ours, theirs in runs))
        times = (f"{statistics.median(side):.2f}" for side in zip(*runs, strict=True))
        tools.print_row(workload.name, *times, f"{ratios[-1]:.2f}")
    tools.print_row("geomean", "", "", f"{statistics.geometric_mean(ratios):.2f}")
