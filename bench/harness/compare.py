"""Times spvgen against the naive and the tuned GLSL kernels.

Every result is checked against numpy. The contenders take turns for several rounds; a time is the median over
the rounds, and a ratio is the median of the rounds' own ratios, which cancels changes in the machine's speed.
A ratio above 1 means that spvgen is faster.
"""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from . import tools, tuning
from .results import Row
from .tools import Device, Failure, Timing
from .workloads import Array, Workload

MAX_ROUNDS, LEAST_ROUNDS, ROUND_MS, WORKLOAD_SECONDS = 15, 3, 80, 2.5
# The naive kernel sits out once it has taken this long, since more rounds would use up the time.
NAIVE_MS = 400


class Contender(Protocol):
    def time(self) -> Timing: ...

    def result(self, shape: tuple[int, ...]) -> Array: ...


@dataclass
class Fresh:
    """Times each batch in a new vkrun process, as `spvgen bench` is timed."""

    command: list[str]
    device: Device
    output: Path

    def time(self) -> Timing:
        return tools.parse_timing(tools.call(self.command, self.device.env))

    def result(self, shape: tuple[int, ...]) -> Array:
        return np.fromfile(self.output, np.float32).reshape(shape)


@dataclass
class Resident:
    """Keeps one vkrun process, so that the pipeline is created once.

    Not for short kernels on lavapipe: after a pause they ran up to twice as long as in a new process,
    as if both worker threads shared a core.
    """

    process: subprocess.Popen[str]
    output: Path

    def read(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        if not line:
            raise Failure(f"vkrun exited with {self.process.wait()}")
        return line

    def time(self) -> Timing:
        print(file=self.process.stdin, flush=True)
        return tools.parse_timing(self.read())

    def result(self, shape: tuple[int, ...]) -> Array:
        self.process.communicate()
        if self.process.returncode:
            raise Failure(f"vkrun exited with {self.process.returncode}")
        return np.fromfile(self.output, np.float32).reshape(shape)


@dataclass
class Spvgen:
    path: Path
    arguments: list[object]
    device: Device
    folder: Path

    def time(self) -> Timing:
        return tools.spvgen_bench(self.path, self.arguments, self.device.env)

    def result(self, shape: tuple[int, ...]) -> Array:
        command = [self.path, "run", *self.arguments, "--output-dir", self.folder]
        tools.call(command, self.device.env, timeout=tools.SPVGEN_TIMEOUT)
        result: Array = np.load(self.folder / "result0.npy")
        return result


@contextmanager
def blaming(workload: Workload, who: str) -> Iterator[None]:
    try:
        yield
    except (Failure, OSError, ValueError, EOFError) as problem:
        raise Failure(f"{workload.name}, {who}: {problem}") from problem


@dataclass(frozen=True)
class Comparison:
    spvgen: Path
    device: Device
    rounds: int | None  # by default as many as fit the time
    plain: bool

    def run(self, workloads: list[Workload]) -> list[Row]:
        title = f"Against GLSL on {self.device.name}, parameters {tuning.profile(self.device, self.plain)}"
        tools.print_header(
            title, "workload", "naive ms", "tuned ms", "spvgen ms", "tuned/spvgen", "naive/spvgen", "spvgen's rate"
        )
        rows = []
        for workload in workloads:
            with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
                row = self.measure(workload, Path(folder), processes)
            times = (f"{ms:.3f}" for ms in (row.naive_ms, row.tuned_ms, row.spvgen_ms))
            tools.print_row(
                row.name, *times, f"{row.vs_tuned:.2f}", f"{row.vs_naive:.1f}", f"{row.rate:.1f} {row.unit}"
            )
            rows.append(row)
        vs_tuned = statistics.geometric_mean(row.vs_tuned for row in rows)
        vs_naive = statistics.geometric_mean(row.vs_naive for row in rows)
        tools.print_row("geomean", "", "", "", f"{vs_tuned:.2f}", f"{vs_naive:.1f}", "")
        return rows

    def measure(self, workload: Workload, folder: Path, processes: ExitStack) -> Row:
        inputs = workload.inputs()
        want = np.asarray(workload.reference(*[x.astype(np.float64) for x in inputs]))
        files = [folder / f"input{i}" for i in range(len(inputs))]
        for array, file in zip(inputs, files, strict=True):
            array.tofile(file)

        baselines: dict[str, Contender] = {}
        for kind in ("naive", "tuned"):
            with blaming(workload, kind):
                command = self.command(workload, kind, files, 4 * want.size, folder / kind)
                baselines[kind] = self.start(workload, kind, command, folder / kind, processes)
        ours = Spvgen(self.spvgen, workload.spvgen_arguments(self.device, inputs, folder), self.device, folder)
        with blaming(workload, "spvgen"):
            workload.check(ours.result(want.shape), want)
        # The tuned kernel directly follows spvgen's timed runs.
        samples = self.take_turns(workload, {"spvgen": ours, "tuned": baselines["tuned"], "naive": baselines["naive"]})
        for kind, contender in baselines.items():
            with blaming(workload, kind):
                workload.check(contender.result(want.shape), want)

        def ratio(kind: str) -> float:
            return statistics.median(a / b for a, b in zip(samples[kind], samples["spvgen"], strict=False))

        ms = {who: statistics.median(times) for who, times in samples.items()}
        work = workload.flops or sum(x.nbytes for x in inputs) + 4 * want.size
        return Row(
            name=workload.name,
            naive_ms=ms["naive"],
            tuned_ms=ms["tuned"],
            spvgen_ms=ms["spvgen"],
            vs_tuned=ratio("tuned"),
            vs_naive=ratio("naive"),
            rate=work / ms["spvgen"] / 1e6,
            unit="GFLOP/s" if workload.flops else "GB/s",
        )

    def command(self, workload: Workload, kind: str, inputs: list[Path], result_bytes: int, output: Path) -> list[str]:
        """Builds a baseline's shaders, and returns the vkrun command that times them."""
        tuned = kind == "tuned"
        defines = tuning.defines(self.device, self.plain, workload.name) if tuned else {}
        passes = tuning.FLATTEN if tuned and self.device.kind == "swiftshader" else []
        binding = {2: "--texel4", 3: "--image4"}.get(defines.get("LOAD", 0), "--buffer")
        arguments: list[object] = ["--warmup", 1, "--runs", 200, "--max-ms", ROUND_MS]
        for file in inputs:
            arguments += [binding, file]
        arguments += ["--buffer", f"zero:{result_bytes}", "--save", output, "--buffer", "zero:8192"]
        for stage, grid in enumerate(workload.tuned(defines) if tuned else workload.naive):
            binary = tools.shader(tools.BASELINES / f"{workload.name}.{kind}.comp", {**defines, "STAGE": stage}, passes)
            arguments += ["--dispatch", binary, "main", ",".join(map(str, grid))]
        return self.device.vkrun(*arguments)

    def start(self, workload: Workload, kind: str, command: list[str], output: Path, processes: ExitStack) -> Contender:
        if self.device.kind == "lavapipe" and (kind == "tuned" or not workload.flops):
            return Fresh(command, self.device, output)
        process = subprocess.Popen(
            [*command, "--batches"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=self.device.env
        )
        resident = Resident(processes.enter_context(process), output)
        resident.read()  # it has warmed up
        return resident

    def take_turns(self, workload: Workload, contenders: dict[str, Contender]) -> dict[str, list[float]]:
        """Returns each contender's median in each round."""
        samples: dict[str, list[float]] = {who: [] for who in contenders}
        start = time.monotonic()
        for done in range(self.rounds or MAX_ROUNDS):
            if not self.rounds and done >= LEAST_ROUNDS and time.monotonic() - start > WORKLOAD_SECONDS:
                break
            for who, contender in contenders.items():
                if who == "naive" and not self.rounds and sum(samples[who]) > NAIVE_MS:
                    continue
                with blaming(workload, who):
                    samples[who].append(contender.time()["median_ms"])
        return samples
