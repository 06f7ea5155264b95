"""The work of torch-mlir's native code, which can crash, and so has a process of its own.

    python -m spvgen_export.native SOURCE PROGRAM CASE...

lowers SOURCE to PROGRAM unless that exists, and then runs it on each CASE.npz to write CASE.out.npz.
"""

import sys
from pathlib import Path

import numpy as np
from torch_mlir import ir
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.passmanager import PassManager

from .execute import Executable

# Left whole, flatten and unflatten are lowered by their axes. As views they would be lowered by guessing.
LOWERING = """builtin.module(
    func.func(torch-match-quantized-custom-ops),
    torchdynamo-export-to-torch-backend-pipeline{backend-legal-ops=aten.flatten.using_ints,aten.unflatten.int},
    torch-backend-to-linalg-on-tensors-backend-pipeline{allow-non-finites=true})"""


def lower(source: Path, program: Path) -> None:
    module = ir.Module.parseFile(str(source))
    PassManager.parse(LOWERING).run(module.operation)
    partial = program.with_suffix(".partial")
    with partial.open("wb") as file:
        module.operation.print(file=file, binary=True)
    partial.replace(program)


def main(source: Path, program: Path, *cases: Path) -> None:
    if not program.exists():
        with ir.Context() as context:
            torch_dialect.register_dialect(context)
            lower(source, program)
    # In the same context, the resources would be given new names.
    with ir.Context(), ir.Location.unknown():
        executable = Executable(program)
        for case in cases:
            np.savez(case.with_suffix(".out.npz"), *executable.call(list(np.load(case).values())))


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:]))
    except ir.MLIRError as problem:
        sys.exit("\n".join(each.message for each in problem.error_diagnostics) or str(problem))
