"""Adds to the function what torch-mlir leaves out: unsigned types, and checks of the sizes that the graph assumes."""

import re
import shutil
from collections.abc import Sequence
from functools import reduce
from typing import Any, BinaryIO

from .options import ExportError

TENSOR = re.compile(r"tensor<[^>]*>")

# By the names of sympy's classes.
COMPARISONS = {
    "Equality": "eq",
    "Unequality": "ne",
    "StrictLessThan": "slt",
    "LessThan": "sle",
    "StrictGreaterThan": "sgt",
    "GreaterThan": "sge",
}
ARITHMETIC = {
    "Add": "addi",
    "Mul": "muli",
    "FloorDiv": "floordivsi",
    "CleanDiv": "floordivsi",
    "Max": "maxsi",
    "Min": "minsi",
}
LOGIC = {"And": "andi", "Or": "ori"}


def copy(
    source: BinaryIO, out: BinaryIO, unsigned_inputs: Sequence[int], unsigned_results: Sequence[int], checks: list[Any]
) -> None:
    """Copies the text of a program, with ui8 for the given inputs and results, and with the checks first."""
    while not (line := source.readline()).startswith(b"  func.func @main("):
        if not line:
            raise ExportError("torch-mlir wrote no function main")
        out.write(line)
    inputs, _, results = (TENSOR.findall(part) for part in line.decode().partition("->"))
    body = Body(inputs)
    arguments = [f"%arg{i}: {each}" for i, each in enumerate(inputs)]
    for i in unsigned_inputs:
        arguments[i] = f"%input{i}: {unsigned(inputs[i])}"
        body.lines.append(f"%arg{i} = {cast(f'%input{i}', unsigned(inputs[i]), inputs[i])}")
    for check in checks:
        body.lines.append(f'cf.assert {body.value(check)}, "the model was exported for {describe(check)}"')
    declared = [unsigned(each) if i in unsigned_results else each for i, each in enumerate(results)]
    if unsigned_inputs or unsigned_results:
        line = f"  func.func @main({', '.join(arguments)}) -> ({', '.join(declared)}) {{\n".encode()
    out.write(line + body.take())

    while (line := source.readline()) and not line.startswith(b"    return"):
        out.write(line)
    if unsigned_results:
        values = re.findall(r"%[\w#.$-]+", line.decode())
        for i in unsigned_results:
            values[i] = body.add(cast(values[i], results[i], declared[i]))
        line = body.take() + f"    return {', '.join(values)} : {', '.join(declared)}\n".encode()
    out.write(line)
    shutil.copyfileobj(source, out)


def describe(check: Any) -> str:
    return f"{check.lhs} {check.rel_op} {check.rhs}" if check.is_Relational else str(check)


def unsigned(tensor: str) -> str:
    return tensor.replace("i8>", "ui8>")


def cast(value: str, old: str, new: str) -> str:
    return f"builtin.unrealized_conversion_cast {value} : {old} to {new}"


class Body:
    """Lines to add to a function with arguments of the given types."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self.inputs, self.count = inputs, 0
        self.lines: list[str] = []

    def add(self, op: str) -> str:
        self.count += 1
        self.lines.append(f"%edge{self.count} = {op}")
        return f"%edge{self.count}"

    def take(self) -> bytes:
        lines, self.lines = self.lines, []
        return "".join(f"    {line}\n" for line in lines).encode()

    def value(self, expression: Any) -> str:
        """Computes a sympy expression of the inputs' sizes."""
        kind = type(expression).__name__
        if expression.is_Integer:
            return self.add(f"arith.constant {expression} : index")
        if expression.is_Symbol:
            i, axis = map(int, re.findall(r"\d+", expression.name))
            return self.add(f"tensor.dim %arg{i}, {self.add(f'arith.constant {axis} : index')} : {self.inputs[i]}")
        if kind == "Pow" and expression.exp.is_Integer and expression.exp > 0:
            return self.fold("muli", [self.value(expression.base)] * int(expression.exp))
        if kind not in {*COMPARISONS, *ARITHMETIC, *LOGIC, "Mod", "PythonMod"}:
            raise ExportError(f"the module branches on {expression}, which cannot be checked when it runs")
        operands = [self.value(each) for each in expression.args]
        if kind in COMPARISONS:
            return self.fold(f"cmpi {COMPARISONS[kind]},", operands)
        if kind in LOGIC:
            return self.fold(LOGIC[kind], operands, "i1")
        if kind in ARITHMETIC:
            return self.fold(ARITHMETIC[kind], operands)
        return self.fold("subi", [operands[0], self.fold("muli", [self.fold("floordivsi", operands), operands[1]])])

    def fold(self, op: str, operands: list[str], of: str = "index") -> str:
        return reduce(lambda x, y: self.add(f"arith.{op} {x}, {y} : {of}"), operands)
