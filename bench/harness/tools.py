"""Runs outside programs, builds the baselines, and finds the devices."""

import glob
import hashlib
import json
import math
import os
import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BASELINES = ROOT / "bench" / "baselines"
SPVGEN_TIMEOUT = 600

# The text in each device's name, and where Debian puts its driver.
DEVICES = {
    "swiftshader": ("swiftshader", "/usr/lib/chromium/vk_swiftshader_icd.json"),
    "lavapipe": ("llvmpipe", "/usr/share/vulkan/icd.d/lvp_icd*.json"),
}

EXECUTOR = "go"

Environment = Mapping[str, str]
Timing = dict[str, float]


class Failure(Exception):
    """A problem to report without a traceback."""


def run(
    command: Sequence[object], env: Environment | None = None, stdin: str = "", timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a program, which must succeed."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, input=stdin, env=env, capture_output=True, errors="replace", timeout=timeout, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as problem:
        raise Failure(str(problem)) from problem
    if done.returncode:
        output = (done.stdout + done.stderr).strip()[-2000:]
        raise Failure(f"{' '.join(words[:2])} exited with {done.returncode}: {output}")
    return done


def call(
    command: Sequence[object], env: Environment | None = None, stdin: str = "", timeout: float | None = None
) -> str:
    """Runs a program and returns what it prints."""
    return run(command, env, stdin, timeout).stdout


def parse_timing(text: str) -> Timing:
    """Reads the numbers that vkrun or `spvgen bench` prints as JSON."""
    try:
        timing = {key: float(value) for key, value in json.loads(text).items() if isinstance(value, int | float)}
        if all(0 < timing[key] < math.inf for key in ("median_ms", "min_ms")):
            return timing
    except (ValueError, KeyError, AttributeError):
        pass
    raise Failure(f"no positive median_ms and min_ms in {text[:200]!r}")


def spvgen_bench(spvgen: Path, arguments: Sequence[object], env: Environment) -> Timing:
    return parse_timing(call([spvgen, "bench", *arguments, "--json"], env, timeout=SPVGEN_TIMEOUT))


def cached(name: str, sources: Sequence[Path], flags: Sequence[str], make: Callable[[Path], object]) -> Path:
    """Returns a built file, which is named by a hash of what it is made from."""
    key = hashlib.sha256(b"".join(source.read_bytes() for source in sources) + repr(flags).encode()).hexdigest()
    built = ROOT / ".tools" / "baselines" / f"{key[:16]}-{name}"
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(f"{built}.{os.getpid()}")
        make(partial)
        partial.replace(built)
    return built


def vkrun() -> Path:
    source = BASELINES / "vkrun.c"
    return cached("vkrun", [source], [], lambda out: call(["cc", "-O2", source, "-lvulkan", "-o", out]))


def shader(source: Path, defines: Mapping[str, int], passes: Sequence[str] = ()) -> Path:
    """Compiles GLSL, and runs spirv-opt on it if there are passes."""
    flags = [f"-D{key}={value}" for key, value in sorted(defines.items())]

    def make(out: Path) -> None:
        call(["glslangValidator", "--target-env", "vulkan1.1", *flags, source, "-o", out])
        if passes:
            call(["spirv-opt", *passes, out, "-o", out])

    return cached(f"{source.stem}.spv", [source, *sorted(BASELINES.glob("*.glsl"))], [*flags, *passes], make)


@dataclass(frozen=True)
class Device:
    kind: str  # a key of DEVICES, or EXECUTOR
    name: str
    api: tuple[int, ...]
    subgroup: int
    env: Environment  # selects the driver

    @property
    def label(self) -> str:
        """Tells drivers apart. Vulkan's device name has the version of LLVM, and not that of Mesa."""
        llvm = re.search(r"LLVM \d+", self.name)
        if self.kind == EXECUTOR:
            return self.name
        if self.kind == "swiftshader":
            return "SwiftShader"
        return f"lavapipe, {llvm[0]}" if llvm else "lavapipe"

    def vkrun(self, *arguments: object) -> list[str]:
        return [str(word) for word in (vkrun(), "--device", DEVICES[self.kind][0], "--json", *arguments)]


def find_device(kind: str) -> Device:
    """Looks among the drivers of VK_DRIVER_FILES, and then where Debian installs the device."""
    if kind == EXECUTOR:
        return Device(kind, "the built-in executor", (), 0, os.environ)
    text, pattern = DEVICES[kind]
    chosen = os.environ.get("VK_DRIVER_FILES", "")
    for files in filter(None, (chosen, os.pathsep.join(sorted(glob.glob(pattern))))):
        env = {**os.environ, "VK_DRIVER_FILES": files}
        listed = call([vkrun(), "--list", "--device", text], env).splitlines()
        if listed:
            api, subgroup, name = listed[0].split(" ", 2)
            return Device(kind, name, tuple(map(int, api.split("."))), int(subgroup), env)
    raise Failure(f"no {kind} device at {pattern}; set VK_DRIVER_FILES")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(title: str, *columns: str) -> None:
    """Starts a Markdown table whose first column is text, and the others numbers."""
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row("---", *["---:"] * (len(columns) - 1))
