"""Compiles MLIR to Vulkan SPIR-V with upstream MLIR 22, the peer that compile times are compared with.

No one upstream pipeline suits every program, so several are tried in turn.
"""

import re
import time
from pathlib import Path

from .tools import Failure, call

# linalg.softmax has no lowering pass; the transform dialect is the only way to expand it.
SOFTMAX_SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["linalg.softmax"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.decompose_interface %ops : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}"""
TO_PARALLEL = [
    "inline",
    "convert-elementwise-to-linalg",
    "convert-tensor-to-linalg",
    "canonicalize",
    "linalg-fuse-elementwise-ops",
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map}",
    "convert-bufferization-to-memref",
    "canonicalize",
    "convert-linalg-to-parallel-loops",
    "scf-forall-to-parallel",
    "func.func(affine-parallelize)",
    "lower-affine",
    "fold-memref-alias-ops",
    "func.func(affine-expand-index-ops)",
    "canonicalize",
]
# Kernels cannot index a memref with dynamic strides, so the host passes flat views.
FLATTEN = ["flatten-memref", "canonicalize", "cse", "loop-invariant-code-motion"]
TILE = ["func.func(scf-parallel-loop-tiling{parallel-loop-tile-sizes=8,8 no-min-max-bounds=true})"]
MAP = ["func.func(gpu-map-parallel-loops)", "convert-parallel-loops-to-gpu", "lower-affine", "canonicalize"]
# Keeps constants out of the kernel arguments, but also sinks memref.dim, which kernels cannot lower.
SINK = ["gpu-launch-sink-index-computations"]
OUTLINE = ["gpu-kernel-outlining", "gpu.module(scf-parallel-for-to-nested-fors)", "canonicalize", "cse"]
# Rewrites for ops that have no Vulkan lowering, such as erf and floordivsi.
EXPAND = ["gpu.module(arith-expand,math-expand-ops{ops=fpowi,exp2},test-math-polynomial-approximation)"]
# Generous on purpose: no case should fail for want of a capability.
TARGET = (
    "spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64,"
    " StorageBuffer8BitAccess, StorageBuffer16BitAccess, AtomicFloat32AddEXT], [SPV_KHR_8bit_storage,"
    " SPV_KHR_16bit_storage, SPV_KHR_storage_buffer_storage_class, SPV_EXT_shader_atomic_float_add]>,"
    " api=Vulkan, #spirv.resource_limits<>>"
)
TO_SPIRV = [
    "gpu.module(convert-math-to-spirv,convert-index-to-spirv)",  # convert-gpu-to-spirv lacks both
    "convert-gpu-to-spirv",
    "spirv.module(reconcile-unrealized-casts,spirv-lower-abi-attrs,canonicalize,cse,spirv-update-vce)",
]
VARIANTS: list[tuple[list[str], list[str]]] = [
    (TILE + MAP + SINK, []),
    (TILE + MAP + SINK, EXPAND),
    (FLATTEN + TILE + MAP + SINK, EXPAND),
    (TILE + MAP, EXPAND),
    (FLATTEN + TILE + MAP, EXPAND),
    (MAP, EXPAND),
]


def with_abi(kernel: re.Match[str]) -> str:
    """Adds the entry point ABI, which no upstream pass derives from the launch."""
    block = re.search(r"known_block_size = array<i32: ([\d, ]+)>", kernel[0])
    if block is None:
        raise Failure("the workgroup size is not static")
    abi = f"spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [{block[1]}]>"
    return kernel[0].replace("attributes {", f"attributes {{{abi}, ")


class Attempt:
    """One pipeline, and the time that its mlir-opt and mlir-translate processes take."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def timed(self, command: list[object], module: str) -> str:
        start = time.perf_counter()
        output = call(command, stdin=module)
        self.seconds += time.perf_counter() - start
        return output

    def lower(self, module: str, passes: list[str]) -> str:
        pipeline = f"--pass-pipeline=builtin.module({','.join(passes)})"
        return self.timed(["mlir-opt-22", "--mlir-print-local-scope", pipeline], module)

    def compile(self, source: str, front: list[str], back: list[str], binary: Path) -> None:
        outlined = self.lower(source, [*front, *OUTLINE])
        kernels = re.findall(r"gpu\.func .*", outlined)
        if not kernels:
            raise Failure("no kernel was outlined")
        targeted = outlined.replace("gpu.container_module", f"gpu.container_module, {TARGET}", 1)
        converted = self.lower(re.sub(r"gpu\.func .*", with_abi, targeted), [*back, *TO_SPIRV])
        modules = re.findall(r"^( +)(spirv\.module .*?^\1\})", converted, re.MULTILINE | re.DOTALL)
        if len(modules) != len(kernels):
            raise Failure("not every kernel was converted")
        for _, module in modules:
            self.timed(["mlir-translate-22", "--no-implicit-module", "--serialize-spirv", "-o", binary], module)
            call(["spirv-val", "--target-env", "vulkan1.1", binary])


def compile_seconds(file: Path, folder: Path) -> float | None:
    """Returns the time of the first pipeline that succeeds, if any does. Failed ones are not charged."""
    source, first = file.read_text(), []
    if "linalg.softmax" in source:
        script = folder / "softmax-script.mlir"
        script.write_text(SOFTMAX_SCRIPT)
        first = [f"transform-preload-library{{transform-library-paths={script}}}", "transform-interpreter"]
    for front, back in VARIANTS:
        attempt = Attempt()
        try:
            attempt.compile(source, [*first, *TO_PARALLEL, *front], back, folder / "kernel.spv")
        except Failure:
            continue
        return attempt.seconds
    return None
