"""Compiles and times one case with spvgen, and with IREE. Both sides give rows with the same keys."""

import hashlib
import importlib.metadata
import json
import math
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..harness import costs, tools
from ..harness.tools import Device, Failure
from .cases import Case

Row = dict[str, Any]
"""Figures, or under "failure" the reason why there are none."""

IREE_FLAGS = ["--iree-hal-target-device=vulkan", "--iree-opt-level=O3"]
IREE_TARGETS = ["llvmpipe", "vp_android_baseline_2022", "valhall4", "adreno", "rdna3", "ampere"]

COMPILE_ROUNDS = 3

# A target is timed again if its first trial took at most this many times the CPU time of the best.
CONTENDER = 1.15


def attempt(measure: Callable[[], Row]) -> Row:
    try:
        return measure()
    except Failure as problem:
        return {"failure": summary(str(problem))}


def summary(output: str) -> str:
    """Picks the line that gives the cause, without the paths of this machine."""
    lines = output.splitlines()
    line = next((line for line in lines if "error: " in line), lines[-1])
    return " ".join(word.rsplit("/", 1)[-1] for word in line.split("error: ", 1)[-1].split())[:200]


def outcome(trial: Row) -> str:
    return str(trial.get("failure") or f"{trial['cpu_ms']:.5g} ms of CPU")


def read_row(path: Path) -> Row:
    row: Row = json.loads(path.read_text())
    return row


def write_row(path: Path, row: Row) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(row, indent=1, sort_keys=True) + "\n")
    partial.replace(path)


@dataclass
class Bench:
    spvgen: Path
    device: Device
    cache: Path
    seconds: float
    timeout: float
    targets: Sequence[str]
    recompile: bool
    compiled_now: set[Path] = field(default_factory=set)

    def compile(self, command: Sequence[object], rounds: int) -> Row:
        """Returns the round with the median time."""
        rows = []
        for _ in range(rounds):
            # Replacing a large file takes longer than writing one.
            output = Path(str(command[command.index("-o") + 1]))
            for suffix in (output.suffix, ".data"):
                output.with_suffix(suffix).unlink(missing_ok=True)
            rows.append(self.compile_once(command))
        return sorted(rows, key=lambda row: row["compile_s"])[rounds // 2]

    def compile_once(self, command: Sequence[object]) -> Row:
        """Measures a whole process. It asks GNU time, as costs.compile_memory does."""
        with tempfile.TemporaryDirectory() as folder:
            report, log = Path(folder) / "report", Path(folder) / "log"
            # Only the start of a compiler's output gives the cause: the rest may be the whole module.
            quietly = ["sh", "-c", '"$@" 2>"$0" || { status=$?; head -c 1500 "$0"; exit $status; }', log]
            start = time.perf_counter()
            try:
                tools.call([*quietly, "time", "-f", "%U %S %M", "-o", report, "timeout", self.timeout, *command])
            except Failure as problem:
                if time.perf_counter() - start >= self.timeout:
                    raise Failure(f"does not compile {self.in_time}") from problem
                raise Failure(f"does not compile: {summary(str(problem))}") from problem
            wall = time.perf_counter() - start
            user, system, kib = map(float, report.read_text().split())
        return {"compile_s": wall, "compile_cpu_s": user + system, "compile_peak_mib": kib / 1024}

    def run(self, command: Sequence[object], env: tools.Environment) -> str:
        start = time.perf_counter()
        try:
            return tools.call(command, env, timeout=self.timeout)
        except Failure as problem:
            if time.perf_counter() - start >= self.timeout:
                raise Failure(f"does not finish {self.in_time}") from problem
            raise

    @property
    def in_time(self) -> str:
        return f"within {self.timeout:g} s"

    def has_outcome(self, record: Path) -> bool:
        """A record of a time-out holds only for the same limit."""
        failure = read_row(record).get("failure", "") if record.exists() else None
        return failure is not None and (" within " not in failure or failure.endswith(self.in_time))

    def ours(self, case: Case) -> Row:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            binary, target = folder / "model.spv", folder / "target.json"
            devices = json.loads(tools.call([self.spvgen, "devices", "--json"], self.device.env))
            target.write_text(json.dumps(next(each for each in devices if each["name"] == self.device.name)))
            row = self.compile([self.spvgen, "compile", case.source, "--target", target, "-o", binary], COMPILE_ROUNDS)
            arguments = [binary, "--device", self.device.kind, *(f"--input=@{path}" for path in case.inputs)]
            # The driver's shader cache is empty for the first process, and spares the second its set-up.
            env = costs.caches(self.device, folder / "cache", mesa=True)
            start = time.perf_counter()
            self.run([self.spvgen, "run", *arguments, "--output-dir", folder], env)
            first_s = time.perf_counter() - start
            error = case.error(folder)
            report = self.run([self.spvgen, "bench", *arguments, "--json", "--time", f"{self.seconds}s"], env)
        timing = tools.parse_timing(report)
        return {**row, **run_figures(timing), **setup_figures(timing, first_s), "error": error}

    def survey(self, case: Case) -> tuple[dict[str, Row], set[str]]:
        """Returns the first trial of each of IREE's targets on this device, and which of them were not cached."""
        trials, fresh = {}, set()
        for target in self.targets:
            record = self.record(case, target)
            if not self.has_outcome(record):
                write_row(record, self.trial(case, target))
                fresh.add(target)
            trials[target] = read_row(record)
            if target not in fresh:
                trials[target]["compile_cached"] = True
        return trials, fresh

    def theirs(self, case: Case) -> Row:
        """Returns the row of IREE's fastest target, with what became of each target in its first trial."""
        trials, fresh = self.survey(case)
        outcomes = {target: outcome(row) for target, row in trials.items()}
        least = min((row["cpu_ms"] for row in trials.values() if "failure" not in row), default=0)
        rows = [
            row if target in fresh else self.retrial(case, row)
            for target, row in trials.items()
            if "failure" not in row and row["cpu_ms"] <= CONTENDER * least
        ]
        best = min(rows or trials.values(), key=lambda row: (row.get("run_ms", math.inf), "compile_s" not in row))
        if self.recompile and "compile_s" in best:
            best = {**best, **self.compiled(case, best["target"], force=True)}
        return {**best, "targets": outcomes}

    def retrial(self, case: Case, first: Row) -> Row:
        """The set-up figures stay those of the first trial, which had no shader cache."""
        again = self.trial(case, first["target"])
        return again if "failure" in again else {**first, **again}

    def binary(self, case: Case, target: str) -> Path:
        source = case.source.stat()
        key = digest(source.st_size, source.st_mtime_ns, IREE_FLAGS, importlib.metadata.version("iree-base-compiler"))
        return self.cache / "iree" / f"{case.name}-{target}-{key}.vmfb"

    def compiled(self, case: Case, target: str, force: bool = False) -> Row:
        """Compiles with IREE, or returns the figures of an earlier compilation."""
        binary = self.binary(case, target)
        record = binary.with_suffix(".json")
        if not self.has_outcome(record) or force and binary not in self.compiled_now:
            binary.parent.mkdir(parents=True, exist_ok=True)
            command = [iree_compile(), *IREE_FLAGS, f"--iree-vulkan-target={target}", case.source, "-o", binary]
            rounds = COMPILE_ROUNDS if force else 1
            row = attempt(lambda: self.compile(command, rounds))
            if "i64" in row.get("failure", ""):
                narrow = [*command, "--iree-input-demote-i64-to-i32"]
                row = {**attempt(lambda: self.compile(narrow, rounds)), "i32": True}
            write_row(record, row)
            self.compiled_now.add(binary)
        return {**read_row(record), "compile_cached": binary not in self.compiled_now}

    def record(self, case: Case, target: str) -> Path:
        return self.binary(case, target).with_suffix(f".{digest(self.device.name)}.json")

    def trial(self, case: Case, target: str) -> Row:
        """The driver can take minutes over IREE's kernels, so its shader cache is kept, also after a time-out."""
        row = {**self.compiled(case, target), "target": target}
        shaders = self.record(case, target).with_suffix(".shaders")

        def run() -> Row:
            cold = not shaders.exists()
            with tempfile.TemporaryDirectory() as name:
                folder, script = Path(name), Path(__file__).with_name("run_iree.py")
                arguments = [self.binary(case, target), self.device.name, self.seconds, folder]
                arguments += ["int32" if row.get("i32") else "int64", *case.inputs]
                env = costs.caches(self.device, shaders, mesa=True)
                timing = tools.parse_timing(self.run([sys.executable, script, *arguments], env))
                error = case.error(folder)
            setup = setup_figures(timing, timing["first_result_ms"] / 1e3) if cold else {}
            return {**run_figures(timing), **setup, "error": error, "cpu_ms": timing["cpu_ms"]}

        return row if "failure" in row else {**row, **attempt(run)}


def run_figures(timing: tools.Timing) -> Row:
    return {"run_ms": timing["median_ms"], "runs": int(timing["runs"]), "device_mib": timing["device_bytes"] / 2**20}


def setup_figures(timing: tools.Timing, first_s: float) -> Row:
    """lavapipe generates its code in the first run, so all that precedes a result, less a later run, is set-up."""
    return {"setup_s": max(first_s - timing["median_ms"] / 1e3, 0), "start_to_result_s": first_s}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def iree_compile() -> Path:
    """Returns the program itself: the command of that name is a Python script, whose start would be timed too."""
    files = importlib.metadata.files("iree-base-compiler") or []
    return next(Path(str(each.locate())) for each in files if each.match("_mlir_libs/iree-compile"))
