"""The ways to run a model. Each measurement is a process of its own, and gives milliseconds."""

import json
import os
import re
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..harness import costs, tools
from ..harness.tools import Device, Failure
from ..models.cases import Case, relative_error
from .decoder import ENTRIES
from .install import Work

SECONDS = 0.7
TOLERANCE = 1e-4
# On Vulkan, ncnn computes GELU by its approximation with tanh.
NCNN_TOLERANCE = 1e-2

QUESTION, ANSWER = "Monday, Tuesday, Wednesday,", "Thursday, Friday"
# lavapipe emulates these. With them, llama.cpp takes five times as long over a prompt.
LLAMA_SETTINGS = {f"GGML_VK_DISABLE_{each}": "1" for each in ("COOPMAT", "COOPMAT2", "F16")}
GENERATED_TOKENS = 4


class Side(Protocol):
    @property
    def name(self) -> str: ...

    def check(self) -> None:
        """Fails on a wrong result, unless every measurement checks its own."""

    def time(self) -> float: ...


@dataclass(frozen=True)
class Program:
    source: Path
    entry: str
    inputs: list[Path]
    expected: list[Path]


def exported(folder: Path) -> Program:
    case = Case(folder.name, folder)
    return Program(case.source, "main", case.inputs, sorted(folder.glob("expected*.npy")))


def decoder_step(folder: Path, format: str, entry: str) -> Program:
    stem = f"{format}.{entry}"
    return Program(folder / f"{format}.mlir", entry, [folder / f"{stem}.npz"], [folder / f"{stem}.npy"])


@dataclass(frozen=True)
class Spvgen:
    """Times the calls after the first."""

    path: Path
    device: Device
    program: Program

    @property
    def name(self) -> str:
        return f"{self.path.name} on {self.device.label}"

    @property
    def arguments(self) -> list[object]:
        inputs = (f"--input=@{path}" for path in self.program.inputs)
        return [self.program.source, "--entry", self.program.entry, "--device", self.device.kind, *inputs]

    def run(self, env: tools.Environment) -> float:
        """Checks the results of `spvgen run`, and returns the time of the whole process."""
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            tools.call([self.path, "run", *self.arguments, "--output-dir", folder], env, timeout=tools.SPVGEN_TIMEOUT)
            seconds = time.perf_counter() - start
            for i, expected in enumerate(self.program.expected):
                relative_error(Path(folder, f"result{i}.npy"), expected, TOLERANCE)
        return seconds * 1e3

    def check(self) -> None:
        self.run(self.device.env)

    def time(self) -> float:
        return tools.spvgen_bench(self.path, [*self.arguments, "--time", f"{SECONDS}s"], self.device.env)["median_ms"]


class FirstResult(Spvgen):
    """Times the way from MLIR to results in files, with an empty shader cache."""

    def check(self) -> None:
        pass

    def time(self) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return self.run(costs.caches(self.device, Path(folder), mesa=True))


@dataclass(frozen=True)
class Ncnn:
    work: Work
    device: Device
    folder: Path
    name: str = "ncnn"

    def check(self) -> None:
        pass

    def time(self) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            result = Path(scratch, "result.npy")
            arguments = [self.folder / "ncnn", self.device.name, SECONDS, result]
            printed = self.work.script("run_ncnn", arguments, self.device.env)
            relative_error(result, self.folder / "expected0.npy", NCNN_TOLERANCE)
        return tools.parse_timing(printed.splitlines()[-1])["median_ms"]


@dataclass(frozen=True)
class Library:
    """One that runs on the processor: see run_native."""

    work: Work
    folder: Path
    name: str

    def check(self) -> None:
        pass

    def time(self) -> float:
        # These settings would hold OpenBLAS to an older processor's code.
        env = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        with tempfile.TemporaryDirectory() as scratch:
            result = Path(scratch, "result.npy")
            printed = self.work.script("run_native", [self.name, self.folder, SECONDS, result], env)
            relative_error(result, self.folder / "expected0.npy", TOLERANCE)
        return tools.parse_timing(printed.splitlines()[-1])["median_ms"]


@dataclass(frozen=True)
class Llama:
    work: Work
    device: Device
    model: Path
    entry: str
    name: str = "llama.cpp"

    @property
    def native(self) -> bool:
        return self.device.kind == tools.EXECUTOR

    def own_libraries(self) -> str:
        if not self.work.ggml:
            raise Failure("conda-forge's build has no AVX; give --ggml")
        paths = [self.work.ggml / f"libggml{part}.so.0" for part in ("-base", "-cpu", "")]
        if missing := [path for path in paths if not path.exists()]:
            raise Failure(f"there is no {missing[0].name} in the folder of --ggml")
        return ":".join(map(str, paths))

    def run(self, program: str, *arguments: object) -> str:
        flags = ["-m", self.model, "-t", len(os.sched_getaffinity(0)), "-fa", 1, "-v"]
        if self.native:
            flags += ["-ngl", 0, "-dev", "none"]
            env = {**self.device.env, "GGML_VK_VISIBLE_DEVICES": "", "LD_PRELOAD": self.own_libraries()}
        else:
            flags += ["-ngl", 99, "-dev", "Vulkan0"]
            # Unless it is named, llama.cpp passes over a device that is a CPU.
            env = {**self.device.env, **LLAMA_SETTINGS, "GGML_VK_VISIBLE_DEVICES": "0"}
        command = [self.work.llama(program), *flags, *arguments]
        try:
            done = tools.run(command, env, timeout=tools.SPVGEN_TIMEOUT)
        except Failure as problem:
            # The end of its verbose log seldom gives the cause, so only the status is kept.
            raise Failure(str(problem).partition(": ")[0]) from problem
        if not self.native:
            check_placement(done.stderr, self.device.name)
        return done.stdout

    def check(self) -> None:
        text = self.run("llama-completion", "-p", QUESTION, "-n", 3, "--temp", 0, "-no-cnv", "-c", 256)
        # On the processor it also rounds activations to 8 bits, and in Q8_0 may then end the list: "and Thursday."
        if (ANSWER.partition(",")[0] if self.native else ANSWER) not in text:
            raise Failure(f"wrong text: {text.strip()!r}")

    def time(self) -> float:
        past, new = ENTRIES[self.entry]
        prompt, generated = (0, GENERATED_TOKENS * (4 if self.native else 1)) if past else (new, 0)
        report = json.loads(
            self.run("llama-bench", "-p", prompt, "-n", generated, "-r", 5 if self.native else 2, "-o", "json")
        )
        return float(statistics.median(report[0]["samples_ns"])) / max(generated, 1) / 1e6


def check_placement(log: str, device_name: str) -> None:
    """llama.cpp falls back to the CPU without a warning, for layers or for single ops."""
    layers = re.search(r"offloaded (\d+)/(\d+) layers", log)
    if not layers or layers[1] != layers[2] or f"using device Vulkan0 ({device_name})" not in log:
        raise Failure("not all layers are on the device")
    # The embedding lookup is always on the CPU. A third piece would be an op that fell back to it.
    if set(re.findall(r"graph splits = (\d+)", log)) != {"2"}:
        raise Failure("not all ops are on the device")
