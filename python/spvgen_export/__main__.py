"""Exports a PyTorch model as linalg-on-tensors MLIR, with sample inputs and PyTorch's results."""

import argparse
import runpy
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from . import ExportError, Sizes, export, folder


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="spvgen-export", description=__doc__, argument_default=argparse.SUPPRESS)
    add = parser.add_argument
    add(
        "model",
        help="a transformers or timm model, by its name on Hugging Face or its folder; or FILE.py:FUNCTION, "
        "which returns (module, inputs) or (module, inputs, dynamic_shapes)",
    )
    add("-o", "--out", required=True, metavar="DIR", help="the folder to write")
    add("--batch", type=int, metavar="N", help=f"the batch size (default: {Sizes.batch})")
    add("--sequence", type=int, metavar="N", help=f"tokens of text (default: {Sizes.sequence})")
    add("--image", type=int, metavar="N", help="pixels on each side of an image (default: the model's own, or 224)")
    add("--samples", type=int, metavar="N", help=f"samples of a waveform (default: {Sizes.samples})")
    add("--dynamic", action="store_true", help="leave the number of tokens or samples open until the model runs")
    return parser


def call_factory(file: str, name: str) -> tuple[Any, Any, Any]:
    """Returns the module, inputs and dynamic shapes that a function of the user's makes."""
    if not Path(file).is_file():
        raise ExportError(f"there is no file {file}")
    sys.path.insert(0, str(Path(file).resolve().parent))
    function = runpy.run_path(file).get(name)
    if not callable(function):
        raise ExportError(f"{file} has no function {name}")
    made = function()
    if not isinstance(made, tuple) or len(made) not in (2, 3):
        raise ExportError(f"{name} must return (module, inputs) or (module, inputs, dynamic_shapes)")
    return made[0], made[1], made[2] if len(made) == 3 else None


def run(options: argparse.Namespace) -> Path:
    given = {field.name: getattr(options, field.name) for field in fields(Sizes) if field.name in options}
    file, _, function = options.model.rpartition(":")
    if options.model.endswith(".py"):
        raise ExportError(f"name the function that makes the module, as in {options.model}:make")
    if not file.endswith(".py"):
        return export(options.model, options.out, sizes=Sizes(**given))
    if given:
        raise ExportError(f"--{next(iter(given))} is for a model given by name; {function} chooses its own inputs")
    folder.check(Path(options.out))
    module, inputs, dynamic_shapes = call_factory(file, function)
    return export(module, options.out, inputs, dynamic_shapes=dynamic_shapes)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        print(run(parser().parse_args(arguments)))
    except (ExportError, OSError) as problem:
        print(f"spvgen-export: {problem}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
