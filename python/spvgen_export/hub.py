"""Loads a model by its name on Hugging Face, or from a folder in the same layout."""

import inspect
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from .convert import Job
from .inputs import Input, sample_inputs
from .options import ExportError, Sizes


def load(name: str, sizes: Sizes) -> Job:
    try:
        config = json.loads(Path(transformers.utils.cached_file(name, "config.json")).read_text())
    except (OSError, TypeError, ValueError) as problem:
        raise ExportError(f"cannot read the configuration of {name}: {problem}") from problem
    if "pretrained_cfg" in config:
        return load_timm(name, sizes)
    architecture = (config.get("architectures") or ["AutoModel"])[0]
    model = getattr(transformers, architecture, transformers.AutoModel).from_pretrained(name, dtype=torch.float32)
    job = transformers_job(model, sizes)
    if any(each.endswith("input_ids") for each in job.input_names):
        job.vocabulary = vocabulary(name)
    return job


def load_timm(name: str, sizes: Sizes) -> Job:
    import timm  # takes seconds, and text models do without it

    if sizes.dynamic:
        raise ExportError("the model has no sequence whose length could be dynamic")
    model = timm.create_model(f"{'local-dir' if Path(name).is_dir() else 'hf-hub'}:{name}", pretrained=True)
    channels, height, width = model.pretrained_cfg["input_size"]
    shape = (sizes.batch, channels, sizes.image or height, sizes.image or width)
    image = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    return Job(model, (torch.from_numpy(image),), input_names=["pixel_values"], result_names=["logits"])


def transformers_job(model: Any, sizes: Sizes) -> Job:
    accepted = inspect.signature(model.forward).parameters
    inputs = sample_inputs(model.config, model.main_input_name, accepted, sizes)
    names = [each.name for each in inputs]
    module = Positional(model, names, {"use_cache": False} if hasattr(model.config, "use_cache") else {}).eval()
    tensors = tuple(torch.from_numpy(each.value) for each in inputs)
    with torch.no_grad():
        result_names = list(module.named_results(*tensors))
    return Job(module, tensors, (dynamic_shapes(inputs),) if sizes.dynamic else None, names, result_names)


def dynamic_shapes(inputs: list[Input]) -> tuple[Any, ...]:
    return tuple({1: torch.export.Dim.DYNAMIC} if each.sequence else None for each in inputs)


def vocabulary(name: str) -> list[str]:
    """Returns the tokens in the order of their ids, or none if the model comes without a tokenizer."""
    try:
        ids = transformers.AutoTokenizer.from_pretrained(name).get_vocab()
    except (OSError, ValueError, ImportError):
        return []
    tokens = [""] * (max(ids.values(), default=-1) + 1)
    for token, i in ids.items():
        tokens[i] = token
    return tokens


class Positional(torch.nn.Module):
    """Gives a transformers model tensors for arguments, and a tuple of tensors for its result."""

    def __init__(self, model: Any, names: list[str], fixed: dict[str, Any]) -> None:
        super().__init__()
        self.model, self.names, self.fixed = model, names, fixed

    def named_results(self, *inputs: Any) -> dict[str, Any]:
        """Returns the logits and their like if the model has a head, and else its hidden states."""
        output = self.model(**dict(zip(self.names, inputs, strict=True)), **self.fixed, return_dict=True)
        tensors = {key: value for key, value in output.items() if isinstance(value, torch.Tensor)}
        has_head = any(key.endswith("logits") for key in tensors)
        return {key: value for key, value in tensors.items() if not (has_head and key.endswith("hidden_state"))}

    def forward(self, *inputs: Any) -> tuple[Any, ...]:
        return tuple(self.named_results(*inputs).values())
