"""Dynamic sizes: others to try, and what the traced graph assumes of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import sympy
import torch


class DynamicSizes:
    """The symbols that stand for the dynamic sizes of a program's inputs."""

    def __init__(self, program: Any, inputs: Sequence[Any]) -> None:
        names = program.graph_signature.user_inputs
        traced = [node.meta["val"] for node in program.graph.find_nodes(op="placeholder") if node.name in names]
        self.inputs = inputs
        dynamic = {
            (i, axis): size.node
            for i, each in enumerate(traced)
            for axis, size in enumerate(each.shape)
            if isinstance(size, torch.SymInt) and size.node.expr.free_symbols
        }
        self.axes = {place: node.expr for place, node in dynamic.items()}
        """The size of each dynamic axis, by input and axis. It is a symbol, or linear in one."""
        self.sample: dict[Any, int] = {}
        self.spelled: dict[Any, Any] = {}
        """Each symbol in terms of the axes, which are symbols named as by axis_symbol."""
        self.conditions: list[Any] = []
        """What must hold of the symbols and axes for the graph to be right."""
        for (i, axis), size in self.axes.items():
            symbol, actual = min(size.free_symbols, key=str), axis_symbol(i, axis)
            if len(size.free_symbols) == 1 and symbol not in self.sample:
                step, base = size.coeff(symbol), size.subs(symbol, 0)
                self.sample[symbol] = int((inputs[i].shape[axis] - base) / step)
                self.spelled[symbol] = torch.utils._sympy.functions.FloorDiv(actual - base, step)
                if step == 1:
                    continue
            self.conditions.append(sympy.Eq(actual, size))
        for size, bounds in program.range_constraints.items():
            if size in self.sample:
                # PyTorch traces as if no size were 0 or 1, and yet most graphs are right for those.
                self.conditions += [size >= bounds.lower] if bounds.lower > 2 else []
                self.conditions += [size <= bounds.upper] if bounds.upper < 2**31 else []
        if dynamic:
            environment = next(iter(dynamic.values())).shape_env
            guards = [environment.replace(each.expr) for each in environment.guards if matters(each)]
            self.conditions += [each for each in guards if set() < each.free_symbols <= self.sample.keys()]

    def others(self) -> list[dict[Any, int]]:
        """Returns values for the symbols that differ from the sample's, the most telling first."""
        steps = [{symbol: sign * (1 + i) for i, symbol in enumerate(self.sample)} for sign in (-1, 1)]
        steps += [dict.fromkeys(self.sample, step) for step in (-2, 2, -8, 8, -32, 32)] + [self.sample]
        steps += [{symbol: step} for symbol in self.sample for step in (-1, 1, 2)]
        values = [{symbol: n + step.get(symbol, 0) for symbol, n in self.sample.items()} for step in steps]
        return [each for each in values if each and min(each.values()) >= 2 and self.allows(each)]

    def allows(self, values: Mapping[Any, int]) -> bool:
        known = {**values, **{axis_symbol(*place): size.subs(values) for place, size in self.axes.items()}}
        try:
            return all(each.subs(known) for each in self.conditions)
        except ZeroDivisionError:
            return False

    def resized(self, values: Mapping[Any, int]) -> list[Any]:
        """Returns the sample inputs, cut or repeated to other sizes."""
        inputs, generator = list(self.inputs), torch.Generator().manual_seed(0)
        for (i, axis), size in self.axes.items():
            x, old = inputs[i], inputs[i].shape[axis]
            inputs[i] = x = x.index_select(axis, torch.arange(int(size.subs(values))) % old)
            if x.is_floating_point() and x.shape[axis] > old:
                # Equal elements have no defined order in a sort.
                repeats = x.narrow(axis, old, x.shape[axis] - old)
                repeats *= 1 - torch.rand(repeats.shape, generator=generator) / 10
        return inputs

    def assertions(self) -> list[Any]:
        """Returns the conditions in terms of the axes."""
        return [each for each in dict.fromkeys(c.xreplace(self.spelled) for c in self.conditions) if each != sympy.true]


def axis_symbol(i: int, axis: int) -> Any:
    return sympy.Symbol(f"input{i}.shape[{axis}]", integer=True)


def matters(guard: Any) -> bool:
    """PyTorch's own inequalities only choose between layouts and algorithms. The module's choose what is computed."""
    place = guard.sloc.framework_loc
    own = not Path(getattr(place, "filename", str(place))).is_relative_to(Path(torch.__file__).parent)
    return own or isinstance(guard.expr, sympy.Eq)
