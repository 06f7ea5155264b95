"""Installs the peers and makes their models, each when it is first needed."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..harness import tools
from ..harness.tools import BASELINES, ROOT

WHOLE_PACKAGES = ["onnx==1.23.2", "onnxruntime==1.31.1", "threadpoolctl==3.8.0"]
# What these ask for besides is either in the models' environment, or unused here.
PACKAGES = ["ncnn==1.0.20261020", "gguf==0.19.0", "pnnx==20261020"]
# This build has the Vulkan back end too, in spite of its name.
LLAMA = "llama.cpp=9222=cpu_mkl*"

SCRIPT_TIMEOUT = 3600


@dataclass(frozen=True)
class Work:
    """A step is done once the last file that it makes is in the folder."""

    folder: Path
    models_env: Path  # has the exporter's dependencies
    ggml: Path | None = None  # has libraries to use in place of llama.cpp's own

    def lacks(self, name: str, what: str) -> bool:
        missing = not (self.folder / name).exists()
        if missing:
            print(f"peers: setting up {what} in {self.folder}", file=sys.stderr, flush=True)
        return missing

    def python(self) -> Path:
        """The peers get an environment of their own, which also sees PyTorch in that of the models."""
        python, theirs = self.folder / "env/bin/python", self.models_env / "bin/python"
        if self.lacks("env/bin/onnxruntime_test", "ONNX Runtime") or self.lacks("env/bin/pnnx", "ncnn"):
            tools.call([theirs, "-m", "venv", "--without-pip", self.folder / "env"])
            link = f"import site; site.addsitedir({str(site_packages(theirs))!r})\n"
            (site_packages(python) / "models.pth").write_text(link)
            tools.call([python, "-m", "pip", "install", "--no-compile", *WHOLE_PACKAGES])
            tools.call([python, "-m", "pip", "install", "--no-compile", "--no-deps", *PACKAGES])
        return python

    def script(self, name: str, arguments: Sequence[object], env: tools.Environment = os.environ) -> str:
        """Runs a module of this package in the peers' environment, with this checkout's exporter."""
        path = os.pathsep.join(map(str, (ROOT, ROOT / "python")))
        command = [self.python(), "-m", f"{__package__}.{name}", *arguments]
        return tools.call(command, {**env, "PYTHONPATH": path}, timeout=SCRIPT_TIMEOUT)

    def llama(self, program: str) -> Path:
        if self.lacks(f"llama/bin/{program}", "llama.cpp"):
            tools.call(["micromamba", "create", "-qy", "-p", self.folder / "llama", "-c", "conda-forge", LLAMA])
        return self.folder / "llama/bin" / program

    def exported(self, name: str) -> Path:
        """Returns the folder of a model of bench.models, with model.onnx and ncnn's form of it in ncnn/."""
        if self.lacks(f"{name}/ncnn", name) or self.lacks(f"{name}/model.onnx", name):
            self.script("make_ncnn", [name, self.folder])
        return self.folder / name

    def matmul(self) -> Path:
        folder, size = self.folder / "matmul", 1024
        if self.lacks("matmul/model.mlir", "the matrices"):
            folder.mkdir(parents=True, exist_ok=True)
            a, b = np.random.default_rng(0).uniform(-1, 1, (2, size, size)).astype(np.float32)
            for name, array in {"input0": a, "input1": b, "expected0": a.astype(np.float64) @ b}.items():
                np.save(folder / name, array)
            (folder / "model.mlir").write_text((BASELINES / "matmul.mlir").read_text().replace("512", str(size)))
        return folder

    def smollm(self) -> Path:
        if self.lacks("smollm", "SmolLM2"):
            self.script("make_smollm", [self.folder / "smollm", self.llama("llama-quantize")])
        return self.folder / "smollm"


def site_packages(python: Path) -> Path:
    return Path(tools.call([python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]).strip())
