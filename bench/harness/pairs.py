"""Times programs beside plainer ones that do about the same work, which shows where the fast path ends."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

from . import tools
from .pair_programs import Program, all_pairs
from .tools import Device, Failure


def prepare(spvgen: Path, device: Device, name: str, program: Program, folder: Path) -> list[object]:
    """Writes and checks a program, and returns the arguments that run it."""
    folder.mkdir()
    source = folder / "program.mlir"
    source.write_text(program.text)
    if program.passes:
        source.write_text(tools.call([spvgen, "opt", source, *program.passes]))
    arguments: list[object] = [source, "--device", device.kind]
    for i, value in enumerate(program.inputs):
        np.save(folder / f"{i}.npy", value)
        arguments += ["--input", f"@{folder}/{i}.npy"]
    tools.call([spvgen, "run", *arguments, "--output-dir", folder], device.env)
    got = np.load(folder / "result0.npy")
    allowed = 1e-4 * np.linalg.norm(program.want) if got.dtype.kind == "f" else 0
    if not np.linalg.norm(got - program.want) <= allowed:
        raise Failure(f"{name}: wrong result")
    return arguments


def run(spvgen: Path, device: Device, pattern: str, rounds: int) -> None:
    """Memory beyond the arguments and results shows a stored temporary."""
    tools.print_header(f"Beside a plainer program on {device.name}", "pair", "ms", "speed", "aim", "extra MiB", "")
    for pair in (each for each in all_pairs() if pattern in each.name):
        with tempfile.TemporaryDirectory() as folder:
            own = prepare(spvgen, device, pair.name, pair.program, Path(folder, "own"))
            plain = prepare(spvgen, device, pair.name, pair.plain, Path(folder, "plain"))
            runs = [[tools.spvgen_bench(spvgen, side, device.env) for side in (own, plain)] for _ in range(rounds)]
        speed, first = statistics.median(b["median_ms"] / a["median_ms"] for a, b in runs), runs[0][0]
        extra = first["device_bytes"] - sum(x.nbytes for x in pair.program.inputs) - 4 * np.size(pair.program.want)
        note = "short" if speed < pair.aim else "stores a temporary" if extra > pair.most_extra else ""
        tools.print_row(pair.name, f"{first['median_ms']:.2f}", f"{speed:.2f}", pair.aim, f"{extra / 2**20:.1f}", note)
