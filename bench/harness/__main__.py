"""Prints the figures of docs/performance.md as Markdown tables. bench/README.md describes the parts."""

import argparse
import subprocess
import sys
from pathlib import Path

from ..peers.install import Work
from ..peers.race import Races
from . import chart, costs, pairs, results, shaders, tools, workloads
from .compare import Comparison
from .tools import ROOT, Device, Failure

DEFAULT_PARTS = ["compare", "chart", "compile", "memory", "setup", "call", "sweep", "pairs", "shaders", "gpus"]
PARTS = [*DEFAULT_PARTS, "peers"]
DEVICE_PARTS = {"compare", "setup", "call", "sweep", "pairs"}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.harness", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all but peers)")
    add("--spvgen", type=Path, default=ROOT / "spvgen", metavar="PATH", help="the binary to measure")
    add("--device", choices=[*tools.DEVICES, tools.EXECUTOR], help="only this one (default: both Vulkan drivers)")
    add("-k", default="", metavar="NAME", help="only this workload, or those whose name contains NAME")
    add("--rounds", type=int, metavar="N", help="run exactly N rounds")
    add("--plain", action="store_true", help="limit the tuned GLSL to f32 storage buffers, and save nothing")
    add("--target", default="vulkan1.1", help="the target whose compile time is compared")
    add("--label", help="the driver's name in the results and the chart; needs --device")
    add("--results", type=Path, default=ROOT / "bench" / "results", metavar="DIR", help="where comparisons are saved")
    add("--chart", type=Path, default=ROOT / "docs" / "performance.svg", metavar="FILE", help="where the chart goes")
    add = parser.add_argument_group("peers").add_argument
    add("--beside", type=Path, metavar="PATH", help="another spvgen binary, as the peer for ResNet-18's first result")
    add("--ggml", type=Path, metavar="DIR", help="ggml's libraries built for this processor, for llama.cpp to use")
    add("--work", type=Path, default=ROOT / ".tools" / "peers", metavar="DIR", help="for the peers and their models")
    add("--models-env", type=Path, default=ROOT / ".tools" / "models", metavar="DIR", help="has PyTorch")
    options = parser.parse_args()
    for part in options.parts:
        if part not in PARTS:
            parser.error(f"there is no part {part!r}; there are: {', '.join(PARTS)}")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.device == tools.EXECUTOR and {"compare", "setup", "call"} & set(options.parts or DEFAULT_PARTS):
        parser.error("compare, setup and call need a Vulkan driver; name the other parts")
    if options.label and not options.device:
        parser.error("--label needs --device")
    if options.beside and not options.beside.is_file():
        parser.error(f"--beside: there is no file {options.beside}")
    return options


def sweep(device: Device, pattern: str, rounds: int | None) -> None:
    print("\n### Rate in other sizes and forms, over that of the base form\n", flush=True)
    command = ["go", "run", "./bench/sweep", "-device", device.kind, "-k", pattern]
    if rounds:
        command += ["-rounds", str(rounds)]
    if subprocess.run(command, cwd=ROOT, env=device.env, check=False).returncode:
        raise Failure(f"the sweep failed on {device.name}")


def gpus(pattern: str) -> None:
    print("\n## What the compilers of GPUs make of the kernels", flush=True)
    programs = [path for folder in ("baselines", "large") for path in sorted((ROOT / "bench" / folder).glob("*.mlir"))]
    command = ["go", "run", "./driver/internal/gpucode", *(str(path) for path in programs if pattern in path.stem)]
    if subprocess.run(command, cwd=ROOT, check=False).returncode:
        raise Failure("a GPU's compiler failed")


def peers(options: argparse.Namespace, spvgen: Path) -> None:
    work = Work(options.work.resolve(), options.models_env.resolve(), options.ggml and options.ggml.resolve())
    device = tools.find_device(options.device or "lavapipe")
    races = Races(spvgen, options.beside and options.beside.resolve(), device, work)
    races.run(options.k, options.rounds or 3, options.results / results.PEERS, options.label or device.label)


def run(options: argparse.Namespace) -> None:
    parts, spvgen, rounds = set(options.parts or DEFAULT_PARTS), options.spvgen.resolve(), options.rounds
    chosen = [] if parts <= {"pairs", "gpus", "peers"} else workloads.select(options.k)
    kinds = [options.device] if options.device else list(tools.DEVICES)
    devices = [tools.find_device(kind) for kind in kinds] if parts & DEVICE_PARTS else []
    if "compare" in parts:
        for device in devices:
            rows = Comparison(spvgen, device, rounds, options.plain).run(chosen)
            if not options.plain:
                results.save(options.results, options.label or device.label, rows)
    if "chart" in parts:
        options.chart.write_text(chart.draw(results.load(options.results)))
    if "compile" in parts:
        costs.compile_time(spvgen, chosen, rounds or 5, options.target)
    if "memory" in parts:
        costs.compile_memory(spvgen, chosen, rounds or 5)
    if "setup" in parts:
        for device in devices:
            costs.set_up(spvgen, device, chosen, rounds or 3)
    if "call" in parts:
        costs.call_cost(spvgen, devices, rounds or 9)
    if "sweep" in parts:
        for device in devices:
            sweep(device, options.k, rounds)
    if "pairs" in parts:
        for device in devices:
            pairs.run(spvgen, device, options.k, rounds or 3)
    if "shaders" in parts:
        shaders.run(spvgen, chosen, rounds or 3)
    if "gpus" in parts:
        gpus(options.k)
    if "peers" in parts:
        peers(options, spvgen)


if __name__ == "__main__":
    try:
        run(parse_options())
    except (Failure, OSError) as problem:
        sys.exit(f"bench: {problem}")
