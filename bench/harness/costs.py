"""Measures what is paid besides the kernels: compile time and memory, driver set-up, and the cost of a call."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from . import tools, upstream
from .tools import Device, Failure
from .workloads import Workload

HERE = Path(__file__).resolve().parent
TARGETS = ["vulkan1.1", "swiftshader", "lavapipe"]


def compile_time(spvgen: Path, workloads: list[Workload], rounds: int, target: str) -> None:
    """Compares whole processes. A workload that upstream cannot compile is left out of the geomean."""
    for tool in ("mlir-opt-22", "mlir-translate-22", "spirv-val"):
        if not shutil.which(tool):
            raise Failure(f"{tool} is not on PATH")
    tools.print_header(f"Compile time for {target}", "workload", "upstream ms", "spvgen ms", "upstream/spvgen")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for workload in workloads:
            theirs, ours = [], []
            for _ in range(rounds):
                seconds = upstream.compile_seconds(workload.source, Path(folder))
                if seconds is not None:
                    theirs.append(seconds)
                start = time.perf_counter()
                tools.call([spvgen, "compile", workload.source, "--target", target, "-o", f"{folder}/out.spv"])
                ours.append(time.perf_counter() - start)
            fast = statistics.median(ours)
            if len(theirs) < rounds:
                tools.print_row(workload.name, "fails", f"{fast * 1e3:.1f}", "")
                continue
            slow = statistics.median(theirs)
            ratios.append(slow / fast)
            tools.print_row(workload.name, f"{slow * 1e3:.1f}", f"{fast * 1e3:.1f}", f"{slow / fast:.1f}")
    if ratios:
        tools.print_row("geomean", "", "", f"{statistics.geometric_mean(ratios):.1f}")


def compile_memory(spvgen: Path, workloads: list[Workload], rounds: int) -> None:
    """Asks GNU time, since the peak that Linux reports for a child of this process includes this process."""
    tools.print_header("Peak resident memory of `spvgen compile`, MiB", "workload", *TARGETS)
    with tempfile.TemporaryDirectory() as folder:
        report, binary = Path(folder) / "peak", Path(folder) / "out.spv"

        def peak(source: Path, target: str) -> float:
            tools.call(["time", "-f", "%M", "-o", report, spvgen, "compile", source, "--target", target, "-o", binary])
            return int(report.read_text()) / 1024

        for workload in workloads:
            peaks = [max(peak(workload.source, target) for _ in range(rounds)) for target in TARGETS]
            tools.print_row(workload.name, *(f"{mib:.1f}" for mib in peaks))


def set_up(spvgen: Path, device: Device, workloads: list[Workload], rounds: int) -> None:
    """Counts the first run with the pipelines, since lavapipe generates its code then."""
    title = f"Pipelines and first run on {device.name}"
    tools.print_header(title, "workload", "kernels", "no cache, ms", "warm disk cache, ms")
    for workload in workloads:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            arguments = [*workload.spvgen_arguments(device, workload.inputs(), folder), "--time", "1ms"]
            cold = [
                tools.spvgen_bench(spvgen, arguments, caches(device, folder / f"cold{i}", mesa=False))
                for i in range(rounds)
            ]
            kept = caches(device, folder / "warm", mesa=True)
            warm = [tools.spvgen_bench(spvgen, arguments, kept) for _ in range(1 + rounds)][1:]
        medians = [statistics.median(t["pipeline_ms"] + t["first_run_ms"] for t in runs) for runs in (cold, warm)]
        tools.print_row(workload.name, int(cold[0]["kernels"]), *(f"{ms:.0f}" for ms in medians))


def caches(device: Device, folder: Path, mesa: bool) -> tools.Environment:
    """Returns an environment in which spvgen's and Mesa's disk caches are in folder."""
    folder.mkdir(exist_ok=True)
    return {
        **device.env,
        "XDG_CACHE_HOME": str(folder),
        "MESA_SHADER_CACHE_DIR": str(folder),
        "MESA_SHADER_CACHE_DISABLE": "false" if mesa else "true",
    }


def call_cost(spvgen: Path, devices: list[Device], rounds: int) -> None:
    """Lets a trivial kernel and vkrun's empty dispatch take turns, each timed for 300 ms in a new process."""
    tools.print_header("A call", "device", "vkrun's empty dispatch, µs", "spvgen's trivial kernel, µs", "spvgen/vkrun")
    empty = tools.shader(HERE / "empty.comp", {})
    for device in devices:
        command = device.vkrun("--runs", 100000, "--max-ms", 300, "--buffer", "zero:16", "--dispatch", empty, "main", 1)
        arguments = [HERE / "trivial.mlir", "--device", device.kind, "--input", "1xf32=1", "--time", "300ms"]
        theirs, ours = [], []
        for _ in range(rounds):
            ours.append(tools.spvgen_bench(spvgen, arguments, device.env)["median_ms"])
            theirs.append(tools.parse_timing(tools.call(command, device.env))["median_ms"])
        ratio = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
        medians = (f"{statistics.median(times) * 1e3:.1f}" for times in (theirs, ours))
        tools.print_row(device.name, *medians, f"{ratio:.2f}")
