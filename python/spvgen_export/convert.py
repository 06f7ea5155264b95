"""Turns a PyTorch module into linalg on tensors."""

import copy
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.utils import _pytree

from . import blame, boundary, decompositions, folder, trial
from .options import ExportError
from .sizes import DynamicSizes


@dataclass
class Job:
    """A module with all that its export needs."""

    module: Any
    inputs: tuple[Any, ...]
    dynamic_shapes: Any = None
    input_names: list[str] = field(default_factory=list)
    result_names: list[str] = field(default_factory=list)
    vocabulary: list[str] = field(default_factory=list)


def export(job: Job, out: Path) -> None:
    if not all(isinstance(each, torch.Tensor) for each in job.inputs):
        raise ExportError("every input must be a tensor")
    with evaluating(job.module), torch.no_grad(), tempfile.TemporaryDirectory() as scratch:
        sample = run(job.module, job.inputs)
        folder.check(out, folder.file_names(len(sample.inputs), len(sample.results), bool(job.vocabulary)))
        mlir = Path(scratch) / "model.mlir"
        checks = lower(job, sample, mlir)
        with mlir.open("rb") as text:
            folder.write(
                out,
                lambda file: boundary.copy(text, file, unsigned(sample.inputs), unsigned(sample.results), checks),
                folder.named(job.input_names, "input", [trial.to_numpy(each) for each in sample.inputs]),
                folder.named(job.result_names, "result", [trial.to_numpy(each) for each in sample.results]),
                job.vocabulary,
            )


def run(module: Any, inputs: Sequence[Any]) -> trial.Case:
    results = _pytree.tree_leaves(module(*(each.clone() for each in inputs)))
    if not all(isinstance(each, torch.Tensor) for each in results):
        raise ExportError("the module must return only tensors, alone or in tuples, lists or dictionaries")
    return trial.Case(inputs, results)


def unsigned(tensors: Sequence[Any]) -> list[int]:
    return [i for i, each in enumerate(tensors) if each.dtype == torch.uint8]


def lower(job: Job, sample: trial.Case, mlir: Path) -> list[Any]:
    """Writes a program that was seen to match PyTorch, and returns the conditions on its sizes."""
    program = trace(job)
    sizes = DynamicSizes(program, job.inputs)
    others = (run_if_valid(job.module, sizes.resized(values)) for values in sizes.others())
    required = [sample, *itertools.islice(filter(None, others), 1)]
    # The trace takes no size to be 1, so the graph may be wrong there, as after a squeeze.
    units = {symbol: {**sizes.sample, symbol: 1} for symbol in sizes.sample}
    optional = {
        symbol: case
        for symbol, values in units.items()
        if sizes.allows(values) and (case := run_if_valid(job.module, sizes.resized(values)))
    }
    graph = copy.deepcopy(program.graph)
    graph.owning_module = program.graph_module
    faults = trial.attempt(program, graph, [*required, *optional.values()], mlir)
    for case in required:
        if fault := next(faults):
            shapes = "" if case is sample else f", with inputs of the shapes {[list(x.shape) for x in case.inputs]}"
            raise ExportError(blame.explain(program, case, fault) + shapes)
    sizes.conditions += [symbol >= 2 for symbol, fault in zip(optional, faults, strict=True) if fault]
    return sizes.assertions()


def run_if_valid(module: Any, inputs: Sequence[Any]) -> trial.Case | None:
    try:
        return run(module, inputs)
    except Exception:  # a module may refuse made-up inputs in any way
        return None


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Switches off dropout and its like, and then leaves the module as it was."""
    modes = [(each, each.training) for each in module.modules()]
    module.eval()
    try:
        yield
    finally:
        for each, training in modes:
            each.training = training


def trace(job: Job) -> Any:
    # One tensor that is given twice would be traced as one input.
    inputs = tuple(each.clone() for each in job.inputs)
    program = torch.export.export(job.module, inputs, dynamic_shapes=job.dynamic_shapes, strict=False)
    relax_views(program.graph_module)
    program = program.run_decompositions(decompositions.table())
    if program.graph_signature.buffers_to_mutate or program.graph_signature.user_inputs_to_mutate:
        raise ExportError("the module changes its inputs or buffers in place; return the new values instead")
    return program


def relax_views(module: Any) -> None:
    """A decomposed op may lay out its result in a way that the view after it cannot take. A reshape takes any."""
    for node in module.graph.find_nodes(op="call_function", target=torch.ops.aten.view.default):
        node.target = torch.ops.aten.reshape.default
    module.recompile()
