"""Edits a traced graph so that it avoids the faults of torch-mlir."""

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable
from typing import Any

import sympy
import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._guards import detect_fake_mode
from torch.fx import Node, map_arg
from torch.fx.node import map_aggregate
from torch.utils import _pytree

aten = torch.ops.aten
convert = torch.ops.prims.convert_element_type.default


class Editor:
    """Adds nodes at the graph's insertion point, with the types and shapes that the importer needs."""

    def __init__(self, graph: Any) -> None:
        self.graph = graph
        self.mode = detect_fake_mode([node.meta.get("val") for node in graph.nodes])

    def __call__(self, op: Any, *args: Any, **kwargs: Any) -> Any:
        node = self.graph.call_function(op, args, kwargs)
        with self.mode, enable_python_dispatcher():  # the kernels in C++ would fix dynamic sizes
            node.meta["val"] = op(*map_arg(args, value), **map_arg(kwargs, value))
        return node

    def to(self, node: Any, dtype: Any) -> Any:
        return node if value(node).dtype == dtype else self(convert, node, dtype)

    def tensor(self, x: Any, dtype: Any) -> Any:
        """Converts a tensor or a number."""
        return self.to(x, dtype) if dtype_of(x) else self(aten.scalar_tensor.default, x, dtype=dtype)


def value(node: Any) -> Any:
    """Returns the shape and type of a node as a tensor without data, or a constant as it is."""
    return node.meta.get("val") if isinstance(node, Node) else node


def dtype_of(node: Any) -> Any:
    return getattr(value(node), "dtype", None)


def apply(graph: Any) -> None:
    edit = Editor(graph)
    pin_sizes(edit)
    for rule in RULES:
        for node in list(graph.nodes):
            if isinstance(node.target, torch._ops.OpOverload) and value(node) is not None:
                with graph.inserting_before(node):
                    replace(edit, node, rule(edit, node))
    return_signed_bytes(edit)
    graph.eliminate_dead_code(lambda node: node.op != "call_function" or node.is_impure())
    copy_listed_constants(edit)


def pin_sizes(edit: Editor) -> None:
    """A size that tracing has fixed would be dynamic in some of torch-mlir's types, and static in others."""

    def pinned(x: Any) -> Any:
        if not any(isinstance(size, torch.SymInt) and symbolic(size).is_number for size in x.shape):
            return x
        with edit.mode:
            return x.new_empty([int(size) if symbolic(size).is_number else size for size in x.shape])

    for node in edit.graph.nodes:
        if "val" in node.meta:
            node.meta = {**node.meta, "val": _pytree.tree_map_only(torch.Tensor, pinned, value(node))}
            node.meta.pop("tensor_meta", None)


def replace(edit: Editor, old: Any, new: Any) -> None:
    """Puts new, if any, in the place of old, converted to its type."""
    if new is None:
        return
    if isinstance(value(old), tuple | list):
        for part in list(old.users):
            replace(edit, part, edit(operator.getitem, new, part.args[1]))
    else:
        old.replace_all_uses_with(new if dtype_of(old) is None else edit.to(new, dtype_of(old)))
    edit.graph.erase_node(old)


def empty_result(edit: Editor, node: Any) -> Any:
    """torch-mlir divides by the sizes of a view, and so by zero. An empty tensor needs no computing."""
    shape = getattr(value(node), "shape", ())
    if not all(isinstance(size, int) for size in shape) or 0 not in shape:
        return None
    return edit(aten.empty.memory_format, list(shape), dtype=dtype_of(node))


def uncut(node: Any) -> Any:
    """Returns the int32 tensor that a uint8 one was cut from, or else that one."""
    return node.args[0] if node.target == convert and dtype_of(node.args[0]) == torch.int32 else node


def widen_unsigned(edit: Editor, node: Any) -> Any:
    """torch-mlir takes uint8 for int8 in most ops. So they work on int32, and their results are cut back."""
    dtypes = [getattr(each, "dtype", None) for each in _pytree.tree_leaves(value(node))]
    if torch.uint8 not in dtypes + [dtype_of(each) for each in node.all_input_nodes]:
        return None
    if node.target in (aten.sym_size.int, aten.view.dtype):
        return None

    def widen(each: Any) -> Any:
        if isinstance(each, Node) and dtype_of(each) == torch.uint8:
            wide = edit.to(uncut(each), torch.int32)
            return edit(aten.bitwise_and.Tensor, wide, edit(aten.scalar_tensor.default, 255, dtype=torch.int32))
        return torch.int32 if each is torch.uint8 else each

    return edit(node.target, *map_aggregate(node.args, widen), **map_aggregate(node.kwargs, widen))


SUMS = (
    aten.sum, aten.mean, aten.cumsum, aten.linalg_vector_norm, aten._softmax,
    aten.avg_pool1d, aten.avg_pool2d, aten.avg_pool3d, aten.adaptive_avg_pool1d, aten._adaptive_avg_pool2d,
)  # fmt: skip


def widen_sum(edit: Editor, node: Any) -> Any:
    """PyTorch keeps these sums of 16-bit floats in f32, and torch-mlir does not."""
    if node.target.overloadpacket not in SUMS or dtype_of(node) not in (torch.float16, torch.bfloat16):
        return None
    x = edit.to(edit.to(node.args[0], dtype_of(node)), torch.float32)
    return edit(node.target, x, *node.args[1:], **{key: each for key, each in node.kwargs.items() if key != "dtype"})


def promote_integers(edit: Editor, node: Any) -> Any:
    """For these ops, torch-mlir misses that a float makes an integer tensor a float too."""
    if node.target.overloadpacket not in (aten.pow, aten.clamp) or not dtype_of(node).is_floating_point:
        return None
    if dtype_of(node.args[0]) in (None, dtype_of(node)):
        return None
    return edit(node.target, edit.to(node.args[0], dtype_of(node)), *node.args[1:], **node.kwargs)


def floor_division(edit: Editor, node: Any) -> Any:
    """torch-mlir floors a quotient of floats, which loses low bits, and makes 10 of 1 // 0.1."""
    if node.target.overloadpacket != aten.floor_divide and node.kwargs.get("rounding_mode") != "floor":
        return None
    dtype = dtype_of(node)
    x, y = (edit.tensor(each, dtype) for each in node.args)
    if dtype.is_floating_point:
        multiple = edit(aten.sub.Tensor, x, edit(aten.remainder.Tensor, x, y))
        whole = edit(aten.round.default, edit(aten.div.Tensor, multiple, y))
        return edit(aten.where.self, edit(aten.eq.Scalar, y, 0), edit(aten.div.Tensor, x, y), whole)
    quotient = edit(aten.div.Tensor_mode, x, y, rounding_mode="trunc")
    inexact = edit(aten.ne.Tensor, edit(aten.mul.Tensor, quotient, y), x)
    negative = edit(aten.lt.Scalar, edit(aten.bitwise_xor.Tensor, x, y), 0)
    return edit(aten.sub.Tensor, quotient, edit.to(edit(aten.logical_and.default, inexact, negative), dtype))


def exact_fmod(edit: Editor, node: Any) -> Any:
    """torch-mlir takes fmod from a rounded quotient, while its remainder is exact."""
    if node.target.overloadpacket != aten.fmod or not dtype_of(node).is_floating_point:
        return None
    x, y = (edit.tensor(each, dtype_of(node)) for each in node.args)
    rest = edit(aten.remainder.Tensor, edit(aten.abs.default, x), edit(aten.abs.default, y))
    return edit(aten.where.self, edit(aten.lt.Scalar, x, 0), edit(aten.neg.default, rest), rest)


def square_root(edit: Editor, node: Any) -> Any:
    """PyTorch takes the power 0.5 as a root, which differs at minus infinity."""
    is_root = node.target == aten.pow.Tensor_Scalar and node.args[1] == 0.5
    return edit(aten.sqrt.default, node.args[0]) if is_root else None


def integer_power(edit: Editor, node: Any) -> Any:
    """torch-mlir has no power of integers, or one that goes through floats. This squares and multiplies."""
    if node.target not in (aten.pow.Tensor_Scalar, aten.pow.Tensor_Tensor, aten.pow.Scalar):
        return None
    dtype, (base, exponent) = dtype_of(node), node.args
    if dtype.is_floating_point or dtype.is_complex:
        return None

    tensor = functools.partial(edit.tensor, dtype=dtype)
    square = base = tensor(base)
    power = one = tensor(1)
    if isinstance(exponent, int):
        power = edit(aten.ones_like.default, base) if exponent == 0 else one
        for bit in range(exponent.bit_length()):
            square = edit(aten.mul.Tensor, square, square) if bit else base
            power = edit(aten.mul.Tensor, power, square) if exponent >> bit & 1 else power
        return power
    exponent = tensor(exponent)
    for bit in range(torch.iinfo(dtype).bits - 1):
        square = edit(aten.mul.Tensor, square, square) if bit else base
        is_set = edit(aten.ne.Scalar, edit(aten.bitwise_and.Tensor, exponent, tensor(1 << bit)), 0)
        power = edit(aten.mul.Tensor, power, edit(aten.where.self, is_set, square, one))
    # A negative exponent gives 0, except for the bases 1 and -1.
    unit = edit(aten.logical_or.default, edit(aten.eq.Scalar, base, 1), edit(aten.eq.Scalar, base, -1))
    return edit(
        aten.where.self, edit(aten.logical_or.default, edit(aten.ge.Scalar, exponent, 0), unit), power, tensor(0)
    )


def bounds_keep_nan(edit: Editor, node: Any) -> Any:
    """In torch-mlir, a NaN loses against a bound or the other operand. In PyTorch it wins."""
    op, dtype = node.target.overloadpacket, dtype_of(node)
    if op not in (aten.clamp, aten.hardtanh, aten.maximum, aten.minimum) or not dtype.is_floating_point:
        return None
    x, *given = node.args
    defaults = {aten.hardtanh: [-1, 1], aten.clamp: [node.kwargs.get("min"), node.kwargs.get("max")]}
    bounds = [None, *given] if op == aten.minimum else given + defaults.get(op, [None, None])[len(given) :]
    x = edit.to(x, dtype)
    for beyond, bound in zip((aten.lt.Tensor, aten.gt.Tensor), bounds, strict=True):
        if bound is not None:
            limit = edit.tensor(bound, dtype)
            taken = edit(beyond, x, limit)
            if dtype_of(bound):
                taken = edit(aten.logical_or.default, taken, edit(aten.ne.Tensor, limit, limit))
            x = edit(aten.where.self, taken, limit, x)
    return x


def split_extreme(edit: Editor, node: Any) -> None:
    """Takes the places that max and min give from argmax and argmin, for the next rule."""
    place = {aten.max.dim: aten.argmax.default, aten.min.dim: aten.argmin.default}.get(node.target)
    if place and dtype_of(node.args[0]).is_floating_point:
        for part in [user for user in node.users if user.args[1] == 1]:
            replace(edit, part, edit(place, *node.args, **node.kwargs))


def place_of_nan(edit: Editor, node: Any) -> Any:
    """For PyTorch the first NaN is both the largest and the smallest element. torch-mlir passes over it."""
    if node.target not in (aten.argmax.default, aten.argmin.default) or not dtype_of(node.args[0]).is_floating_point:
        return None
    x, *rest = node.args
    is_nan = edit.to(edit(aten.ne.Tensor, x, x), torch.int32)
    first = edit(aten.argmax.default, is_nan, *rest, **node.kwargs)
    axes = [rest[0]] if rest and rest[0] is not None else list(range(value(x).dim()))
    found = edit(aten.ne.Scalar, edit(aten.amax.default, is_nan, axes, *rest[1:], **node.kwargs), 0)
    return edit(aten.where.self, found, first, edit(node.target, *node.args, **node.kwargs))


def negative_padding(edit: Editor, node: Any) -> Any:
    """A negative padding cuts, which MLIR's does not."""
    if node.target != aten.constant_pad_nd.default:
        return None
    x, amounts, *fill = node.args
    cuts = [isinstance(n, int) and n < 0 for n in amounts]
    if not any(cuts):
        return None
    x = edit(node.target, x, [0 if cut else n for n, cut in zip(amounts, cuts, strict=True)], *fill)
    for i, n in enumerate(amounts):
        if cuts[i]:
            x = edit(aten.slice.Tensor, x, value(x).dim() - 1 - i // 2, *((0, n) if i % 2 else (-n, sys.maxsize)))
    return x


def negative_indices(edit: Editor, node: Any) -> Any:
    """torch-mlir counts a negative index from the end where it reads, but not where it writes."""
    if node.target != aten.index_put.default or any(dtype_of(each) == torch.bool for each in node.args[1]):
        return None
    x, indices, *rest = node.args

    def wrapped(axis: int, index: Any) -> Any:
        size = value(x).shape[axis]
        from_end = edit(aten.add.Scalar, index, size if isinstance(size, int) else edit(aten.sym_size.int, x, axis))
        return edit(aten.where.self, edit(aten.lt.Scalar, index, 0), from_end, index)

    return edit(node.target, x, [each and wrapped(axis, each) for axis, each in enumerate(indices)], *rest)


def dynamic_view(edit: Editor, node: Any) -> Any:
    """With several dynamic sizes, torch-mlir guesses which axes a view joins or splits. This says which."""
    if node.target not in (aten.view.default, aten.reshape.default, aten._unsafe_view.default):
        return None
    x, sizes = node.args
    old, new = ([symbolic(size) for size in value(each).shape] for each in (x, node))
    groups = matching_axes(old, new)
    if not groups or not is_ambiguous(old, new, groups):
        return None
    for source, target in reversed(groups):
        if source.stop - source.start > 1:
            x = edit(aten.flatten.using_ints, x, source.start, source.stop - 1)
        if target.stop - target.start > 1:
            parts = [int(n) if n.is_number else given for n, given in zip(new[target], sizes[target], strict=True)]
            x = edit(aten.unflatten.int, x, source.start, parts)
    return x


def symbolic(size: Any) -> Any:
    return size.node.expr if isinstance(size, torch.SymInt) else sympy.Integer(size)


def matching_axes(old: list[Any], new: list[Any]) -> list[tuple[slice, slice]]:
    """Cuts two shapes into as many runs of axes with equal products as can be."""
    if not old or not new:
        return []
    cuts = [(0, 0)]
    for i in range(1, len(old)):
        equal = (
            j for j in range(cuts[-1][1] + 1, len(new)) if sympy.expand(math.prod(old[:i]) - math.prod(new[:j])) == 0
        )
        cuts += [(i, j) for j in itertools.islice(equal, 1)]
    cuts.append((len(old), len(new)))
    return [(slice(a[0], b[0]), slice(a[1], b[1])) for a, b in itertools.pairwise(cuts)]


def is_ambiguous(old: list[Any], new: list[Any], groups: list[tuple[slice, slice]]) -> bool:
    runs = [run for source, target in groups for run in (old[source], new[target])]
    symbols = set().union(*(size.free_symbols for size in old))
    return len(symbols) > 1 or any(sum(not size.is_number for size in run) > 1 for run in runs)


def return_signed_bytes(edit: Editor) -> None:
    """torch-mlir fails on a result that is a constant of uint8. Its results have no sign anyway."""
    output = edit.graph.output_node()
    for result in output.all_input_nodes:
        if dtype_of(result) == torch.uint8:
            with edit.graph.inserting_before(output):
                output.replace_input_with(result, edit.to(uncut(result), torch.int8))


def copy_listed_constants(edit: Editor) -> None:
    """The importer refuses a list, as for cat or index, that has both weights and computed tensors."""
    for node in list(edit.graph.nodes):
        listed = [item for argument in node.args if isinstance(argument, list) for item in argument]
        for source in node.all_input_nodes:
            if source.op == "placeholder" and source in listed:
                with edit.graph.inserting_before(node):
                    node.replace_input_with(source, edit(aten.clone.default, source))


RULES: list[Callable[[Editor, Any], Any]] = [
    empty_result,
    widen_unsigned,
    widen_sum,
    promote_integers,
    floor_division,
    exact_fmod,
    square_root,
    integer_power,
    bounds_keep_nan,
    split_extreme,
    place_of_nan,
    negative_padding,
    negative_indices,
    dynamic_view,
]
