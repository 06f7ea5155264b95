"""Turns a PyTorch module into linalg on tensors."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.utils import _pytree
from torch_mlir import fx

from . import decompositions, folder
from .options import ExportError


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
    with evaluating(job.module), torch.no_grad():
        results = _pytree.tree_leaves(job.module(*(each.clone() for each in job.inputs)))
        if not all(isinstance(each, torch.Tensor) for each in results):
            raise ExportError("the module must return only tensors, alone or in tuples, lists or dictionaries")
        mlir = to_linalg(job)
    folder.write(
        out,
        lambda file: mlir.operation.print(file=file, binary=True),
        folder.named(job.input_names, "input", [to_numpy(each) for each in job.inputs]),
        folder.named(job.result_names, "result", [to_numpy(each) for each in results]),
        job.vocabulary,
    )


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


def to_numpy(tensor: Any) -> Any:
    if tensor.dtype == torch.bfloat16:
        # numpy has no such type. This is what ml_dtypes saves, and spvgen reads.
        return tensor.view(torch.int16).numpy(force=True).view("V2")
    return tensor.numpy(force=True)


def to_linalg(job: Job) -> Any:
    program = torch.export.export(job.module, job.inputs, dynamic_shapes=job.dynamic_shapes, strict=False)
    relax_views(program.graph_module)
    program = program.run_decompositions(decompositions.table())
    if program.graph_signature.buffers_to_mutate or program.graph_signature.user_inputs_to_mutate:
        raise ExportError("the module changes its inputs or buffers in place; return the new values instead")
    copy_listed_constants(program)
    # The importer looks for every buffer in the state, which lacks those that are not persistent.
    program.state_dict.update(program.constants)
    return fx.export_and_import(program, decomposition_table={}, output_type="linalg-on-tensors", func_name="main")


def relax_views(module: Any) -> None:
    """A decomposed op may lay out its result in a way that the view after it cannot take. A reshape takes any."""
    for node in module.graph.find_nodes(op="call_function", target=torch.ops.aten.view.default):
        node.target = torch.ops.aten.reshape.default
    module.recompile()


def copy_listed_constants(program: Any) -> None:
    """The importer refuses a list, as for cat or index, that has both weights and computed tensors."""
    graph, inputs = program.graph, program.graph_signature.user_inputs
    for node in list(graph.nodes):
        listed = [item for argument in node.args if isinstance(argument, list) for item in argument]
        for source in node.all_input_nodes:
            if source.op == "placeholder" and source.name not in inputs and source in listed:
                with graph.inserting_before(node):
                    copy = graph.call_function(torch.ops.aten.clone.default, (source,))
                copy.meta = dict(source.meta)
                node.replace_input_with(source, copy)
