"""Finds the op at which an export goes wrong."""

import operator
import re
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch.export.graph_signature import InputKind
from torch.utils import _pytree

from . import trial


def explain(program: Any, case: trial.Case, fault: str) -> str:
    """Returns the message for a case with a fault. It lowers ever longer or shorter starts of the graph."""
    interpreter = torch.fx.Interpreter(program.graph_module, garbage_collect_values=False)
    traced = _pytree.tree_leaves(interpreter.run(*arguments(program, case.inputs)))
    if trial.difference([trial.to_numpy(each) for each in traced], case.results):
        return f"the module's results change from call to call, or with torch.export{random_ops(program)}"
    values = interpreter.env
    ends = [node for node in program.graph.nodes if node.op == "call_function" and torch.is_tensor(values[node])]
    good, bad = -1, len(ends) - 1
    while bad - good > 1:
        middle = (good + bad) // 2
        graph, live = start_of(program.graph, ends[middle], values)
        with tempfile.TemporaryDirectory() as scratch:
            part = trial.Case(case.inputs, [values[node] for node in live])
            (found,) = trial.attempt(program, graph, [part], Path(scratch) / "part.mlir")
        good, bad, fault = (good, middle, found) if found else (middle, bad, fault)
    return f"cannot export {describe(ends[bad]) if ends else 'the module'}: {fault}"


def arguments(program: Any, inputs: Any) -> list[Any]:
    state, given = {**program.state_dict, **program.constants}, iter(inputs)
    specs = program.graph_signature.input_specs
    return [next(given) if spec.kind == InputKind.USER_INPUT else state[spec.target] for spec in specs]


def random_ops(program: Any) -> str:
    seeded = torch.Tag.nondeterministic_seeded
    nodes = [node for node in program.graph.nodes if seeded in getattr(node.target, "tags", ())]
    return f": {describe(nodes[0])} is random" if nodes else ""


def start_of(graph: Any, end: Any, values: dict[Any, Any]) -> tuple[Any, list[Any]]:
    """Returns a graph of the nodes up to end, and those that it returns: the tensors that the rest would use."""
    start, copies = torch.fx.Graph(graph.owning_module), dict[Any, Any]()
    for node in graph.nodes:
        if node <= end:
            copies[node] = start.node_copy(node, copies.__getitem__)
    computed = [node for node in copies if node.op == "call_function" and torch.is_tensor(values[node])]
    live = [node for node in computed if node is end or any(user > end for user in node.users)]
    start.output(tuple(copies[node] for node in live))
    return start, live


def describe(node: Any) -> str:
    """Names an op, the function that it is a part of, and the line that called that."""
    if node.target is operator.getitem:
        node = node.args[0]
    text = str(node.target)
    if function := node.meta.get("torch_fn"):
        text += f" (in {function[1].rpartition('.')[2]})"
    frames = re.findall(r'File "(.*)", line (\d+)', node.meta.get("stack_trace") or "")
    places = [f"{file}:{line}" for file, line in frames if not Path(file).is_relative_to(Path(torch.__file__).parent)]
    return f"{text} at {places[-1]}" if places else text
