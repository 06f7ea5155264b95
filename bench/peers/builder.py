"""Writes functions of linalg on f32 tensors as text, with their weights as resources."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TextIO

from ..harness.pair_programs import NAMES, indexing, tensor
from ..harness.workloads import Array


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]
    element: str = "f32"

    @property
    def type(self) -> str:
        return tensor(self.shape, self.element)


class Builder:
    """Collects the text of functions, and the constants that they share."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.resources: dict[str, Array] = {}

    def emit(self, text: str, shape: Sequence[int], element: str = "f32") -> Value:
        """Adds an op, in whose text $T stands for the type of its result."""
        value = Value(f"%{len(self.lines)}", tuple(shape), element)
        self.lines.append(f"  {value.name} = {text.replace('$T', value.type)}")
        return value

    def begin(self, name: str, arguments: Sequence[Value], result: Sequence[int]) -> None:
        listed = ", ".join(f"{each.name}: {each.type}" for each in arguments)
        self.lines.append(f"func.func @{name}({listed}) -> {tensor(result)} {{")

    def end(self, result: Value) -> None:
        self.lines.append(f"  return {result.name} : {result.type}\n}}")

    def constant(self, name: str, array: Array) -> Value:
        self.resources[name] = array
        return self.emit(f"arith.constant dense_resource<{name}> : $T", array.shape, NAMES[array.dtype.name])

    def reshape(self, x: Value, *shape: int) -> Value:
        def group(rank: int) -> str:
            return str([list(range(rank))])

        if len(x.shape) > 1:
            x = self.emit(
                f"tensor.collapse_shape {x.name} {group(len(x.shape))} : {x.type} into $T", [math.prod(shape)]
            )
        expand = f"tensor.expand_shape {x.name} {group(len(shape))} output_shape {list(shape)} : {x.type} into $T"
        return self.emit(expand, shape)

    def rows(self, x: Value, first: int, count: int) -> Value:
        rest = x.shape[1:]
        place = f"{[first] + [0] * len(rest)} {[count, *rest]} {[1] * len(x.shape)}"
        return self.emit(f"tensor.extract_slice {x.name}{place} : {x.type} to $T", [count, *rest])

    def generic(self, spec: str, inputs: Sequence[Value], shape: Sequence[int], body: str) -> Value:
        """spec is as for `indexing`. The body turns %a, %b... into %r, which is summed over the other loops."""
        attributes, reduces = indexing(spec)
        lines, answer = [line.strip() for line in body.strip().splitlines()], "%r"
        if reduces:
            init = self.emit("arith.constant dense<0.0> : $T", shape)
            lines.append("%sum = arith.addf %out, %r : f32")
            answer = "%sum"
        else:
            init = self.emit("tensor.empty() : $T", shape)
        arguments = ", ".join(f"%{letter}: {each.element}" for letter, each in zip("abcdefghij", inputs, strict=False))
        return self.emit(
            f"linalg.generic {attributes}\n"
            f"      ins({', '.join(each.name for each in inputs)} : {', '.join(each.type for each in inputs)})"
            f" outs({init.name} : $T) {{\n  ^bb0({arguments}, %out: f32):\n"
            + "".join(f"    {line}\n" for line in lines)
            + f"    linalg.yield {answer} : f32\n  }} -> $T",
            shape,
        )

    def write(self, file: TextIO) -> None:
        file.write("\n".join(self.lines) + "\n{-#\n  dialect_resources: {\n    builtin: {")
        for i, (name, array) in enumerate(self.resources.items()):
            file.write(f'{"," if i else ""}\n      {name}: "0x04000000{array.tobytes().hex()}"')
        file.write("\n    }\n  }\n#-}\n")
