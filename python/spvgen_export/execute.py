"""Runs an exported program on the processor, with the JIT compiler that comes with torch-mlir."""

import ctypes
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch_mlir import ir
from torch_mlir.execution_engine import ExecutionEngine
from torch_mlir.passmanager import PassManager

DTYPES = {
    "i1": "?",
    "i8": "i1",
    "i16": "i2",
    "i32": "i4",
    "i64": "i8",
    "f16": "f2",
    "bf16": "V2",
    "f32": "f4",
    "f64": "f8",
}

RESOURCE = re.compile(r'dense_resource<"?([^">]+)')

# With a parallel loop innermost, LLVM vectorizes these ops, which are nearly all the work of a model.
LOOP_ORDERS = {"matmul": [0, 2, 1], "batch_matmul": [0, 1, 3, 2], "conv_2d_nchw_fchw": [0, 1, 4, 5, 6, 2, 3]}

TO_LLVM = """builtin.module(
    transform-interpreter, func.func(refback-generalize-tensor-pad, refback-generalize-tensor-concat),
    convert-elementwise-to-linalg, func.func(tm-tensor-bufferize),
    one-shot-bufferize{copy-before-write bufferize-function-boundaries allow-return-allocs-from-loops
        function-boundary-type-conversion=identity-layout-map},
    func.func(tm-tensor-to-loops), canonicalize, buffer-deallocation-pipeline, func.func(optimize-allocation-liveness),
    convert-bufferization-to-memref, func.func(refback-munge-memref-copy, convert-linalg-to-loops),
    math-extend-to-supported-types, arith-emulate-unsupported-floats{source-types=bf16 target-type=f32},
    convert-math-to-funcs, func.func(memref-expand), expand-strided-metadata, lower-affine,
    arith-expand{include-bf16}, convert-scf-to-cf, convert-math-to-llvm, convert-math-to-libm,
    convert-to-llvm, reconcile-unrealized-casts)"""


class Executable:
    def __init__(self, program: Path) -> None:
        text, blobs = read(program)
        # Only a pass that makes ops of tm_tensor loads that dialect.
        PassManager.parse("builtin.module(func.func(convert-torch-to-tmtensor))").run(ir.Module.create().operation)
        module = ir.Module.parse(text)
        main = ir.SymbolTable(module.operation)["main"]
        self.weights = take_weights(main, blobs)
        self.results = [(each.rank, np.dtype(DTYPES[str(each.element_type)])) for each in main.type.results]
        main.attributes["llvm.emit_c_interface"] = ir.UnitAttr.get()
        module.body.append(reorder_loops())
        PassManager.parse(TO_LLVM).run(module.operation)
        for op in list(module.body):
            if op.operation.name == "builtin.module":
                op.erase()
        self.engine = ExecutionEngine(module, opt_level=2)

    def call(self, inputs: list[NDArray[Any]]) -> list[NDArray[Any]]:
        arrays = [(np.asarray(each, order="C"), each.shape) for each in inputs] + self.weights
        # A memref is two addresses, an offset, the sizes and the strides.
        returned = np.zeros(sum(3 + 2 * rank for rank, _ in self.results), np.int64)
        memrefs = [returned] * bool(self.results)
        for array, shape in arrays:
            strides = [np.prod(shape[axis + 1 :], dtype=np.int64) for axis in range(len(shape))]
            memrefs.append(np.array([array.ctypes.data, array.ctypes.data, 0, *shape, *strides], np.int64))
        self.engine.invoke("main", *(ctypes.pointer(ctypes.c_void_p(each.ctypes.data)) for each in memrefs))
        results = []
        for rank, dtype in self.results:
            address, shape, returned = int(returned[1]), returned[3 : 3 + rank], returned[3 + 2 * rank :]
            data = (ctypes.c_char * (int(shape.prod()) * dtype.itemsize)).from_address(address)
            results.append(np.frombuffer(bytearray(data), dtype).reshape(shape))
        return results


def read(program: Path) -> tuple[bytes, dict[str, NDArray[Any]]]:
    """Returns the text of the ops, and the bytes of each resource."""
    with program.open("rb") as file:
        text = b"".join(iter(lambda: file.readline().replace(b"{-#\n", b""), b""))
        blobs = {}
        for line in file:
            if found := re.match(rb' *"?([^" ]+)"?: "0x.{8}', line):
                digits = line[found.end() : line.rindex(b'"')]
                blobs[found[1].decode()] = np.frombuffer(bytes.fromhex(digits.decode()), np.uint8)
    return text, blobs


def take_weights(main: Any, blobs: dict[str, NDArray[Any]]) -> list[tuple[NDArray[Any], Any]]:
    """Makes the resources arguments, so that LLVM need not compile gigabytes. Returns their bytes and shapes."""
    block, weights = main.regions[0].blocks[0], []
    for op in list(block):
        if op.operation.name == "arith.constant" and (found := RESOURCE.match(str(op.attributes["value"]))):
            weights.append((blobs[found[1]], op.result.type.shape))
            op.result.replace_all_uses_with(block.add_argument(op.result.type, op.location))
            op.erase()
    function_type = ir.FunctionType.get([each.type for each in block.arguments], main.type.results)
    main.attributes["function_type"] = ir.TypeAttr.get(function_type)
    return weights


def reorder_loops() -> Any:
    """Returns the transform script for LOOP_ORDERS."""
    signature = ": (!transform.any_op) -> !transform.any_op"
    steps = "".join(
        f"""%{op} = transform.structured.match ops{{["linalg.{op}"]}} in %root {signature}
        %{op}.generic = transform.structured.generalize %{op} {signature}
        transform.structured.interchange %{op}.generic iterator_interchange = {order} {signature}
        """
        for op, order in LOOP_ORDERS.items()
    )
    return ir.Operation.parse(f"""module attributes {{transform.with_named_sequence}} {{
        transform.named_sequence @__transform_main(%root: !transform.any_op) {{ {steps} transform.yield }} }}""")
