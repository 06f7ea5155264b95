"""Writes a Llama-style decoder as linalg on tensors, with weights in f16, or in GGUF's Q8_0 or Q4_0 blocks."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..harness.workloads import Array
from .builder import Builder, Value

FORMATS = ("f16", "q8_0", "q4_0")
BLOCK = 32

# For each function, how many tokens are cached and how many are new.
ENTRIES = {"token": (15, 1), "prompt": (0, 32)}


@dataclass(frozen=True)
class Matrix:
    """N rows of K weights. A quantized row is blocks of 32 weights, as int8 bytes, each with an f16 scale."""

    format: str
    values: Array
    scales: Array | None = None


@dataclass(frozen=True)
class Model:
    """The weights go by their names in GGUF. The embedding is also the output layer."""

    layers: int
    heads: int
    groups: int  # of heads that share their keys and values
    epsilon: float
    gains: Mapping[str, Array]
    matrices: Mapping[str, Matrix]


PRODUCT = "%r = arith.mulf %a, %b : f32"
SUM = "%r = arith.addf %a, %b : f32"
HALF = """%w = arith.extf %b : f16 to f32
          %r = arith.mulf %a, %w : f32"""
SCALED = """
    %scale = arith.extf %c : f16 to f32
    %w = arith.mulf %q, %scale : f32
    %r = arith.mulf %a, %w : f32"""
BYTE = "%q = arith.sitofp %b : i8 to f32" + SCALED
# As in GGUF, byte j of a block holds weight j in its low half, and weight j + 16 in its high half.
NIBBLE = (
    """%half = linalg.index 3 : index
    %half32 = arith.index_cast %half : index to i32
    %c4 = arith.constant 4 : i32
    %c8 = arith.constant 8 : i32
    %c15 = arith.constant 15 : i32
    %shift = arith.muli %half32, %c4 : i32
    %wide = arith.extui %b : i8 to i32
    %shifted = arith.shrui %wide, %shift : i32
    %bits = arith.andi %shifted, %c15 : i32
    %centred = arith.subi %bits, %c8 : i32
    %q = arith.sitofp %centred : i32 to f32"""
    + SCALED
)
NORMALIZE = """%n = arith.constant {width}.0 : f32
    %epsilon = arith.constant {epsilon:.6e} : f32
    %mean = arith.divf %b, %n : f32
    %padded = arith.addf %mean, %epsilon : f32
    %factor = math.rsqrt %padded : f32
    %unit = arith.mulf %a, %factor : f32
    %r = arith.mulf %unit, %c : f32"""
ROTATE = """%own = arith.mulf %a, %c : f32
    %other = arith.mulf %b, %d : f32
    %r = arith.addf %own, %other : f32"""
MASK = """%factor = arith.constant {factor:.9e} : f32
    %scaled = arith.mulf %a, %factor : f32
    %r = arith.addf %scaled, %b : f32"""
GATE = """%one = arith.constant 1.0 : f32
    %negated = arith.negf %a : f32
    %exp = math.exp %negated : f32
    %divisor = arith.addf %exp, %one : f32
    %silu = arith.divf %a, %divisor : f32
    %r = arith.mulf %silu, %b : f32"""


def linear(b: Builder, x: Value, name: str, matrix: Matrix) -> Value:
    """Returns x times the transposed matrix. Weights are widened to f32 inside the product."""
    (m, k), n = x.shape, len(matrix.values)
    values = b.constant(name, matrix.values)
    if matrix.scales is None:
        return b.generic("mk,nk->mn", [x, values], [m, n], HALF)
    scales = b.constant(f"{name}_scales", matrix.scales)
    if matrix.format == "q8_0":
        return b.generic("mbj,nbj,nb->mn", [b.reshape(x, m, k // BLOCK, BLOCK), values, scales], [m, n], BYTE)
    return b.generic("mbhj,nbj,nb->mn", [b.reshape(x, m, k // BLOCK, 2, BLOCK // 2), values, scales], [m, n], NIBBLE)


def step(b: Builder, name: str, model: Model, past: int, new: int) -> None:
    """Adds a function from new embedded tokens, after past cached ones, to the logits of the last.

    It also takes the rotation's cosines, its sines for each half of a head, a mask to add to the scores,
    and the cache: each layer's keys, and then its values.
    """
    width, groups, layers = len(model.gains["output_norm"]), model.groups, model.layers
    size, repeat, total = width // model.heads, model.heads // groups, past + new
    x = Value("%x", (new, width))
    cos, sin = Value("%cos", (new, size // 2)), Value("%sin", (new, 2, size // 2))
    mask, cache = Value("%mask", (new, total)), Value("%cache", (layers * 2 * past, groups, size))
    b.begin(name, [x, cos, sin, mask] + ([cache] if past else []), (1, len(model.matrices["token_embd"].values)))

    def project(x: Value, key: str) -> Value:
        return linear(b, x, key.replace(".", "_"), model.matrices[key])

    def normalize(x: Value, key: str) -> Value:
        squares = b.generic("mk->m", [x], x.shape[:1], "%r = arith.mulf %a, %a : f32")
        gain = b.constant(key.replace(".", "_"), model.gains[key])
        body = NORMALIZE.format(width=width, epsilon=model.epsilon)
        return b.generic("mk,m,k->mk", [x, squares, gain], x.shape, body)

    def rotate(x: Value) -> Value:
        pairs = b.reshape(x, new, x.shape[1] // size, 2, size // 2)
        return b.generic("mhsj,mhSj,mj,msj->mhsj", [pairs, pairs, cos, sin], pairs.shape, ROTATE)

    def after_cache(x: Value, slot: int) -> Value:
        x = b.reshape(x, new, groups, size)
        if not past:
            return x
        old = b.rows(cache, slot * past, past)
        return b.emit(
            f"tensor.concat dim(0) {old.name}, {x.name} : ({old.type}, {x.type}) -> $T", [total, groups, size]
        )

    for i in range(layers):
        h = normalize(x, f"blk.{i}.attn_norm")
        q = b.reshape(rotate(project(h, f"blk.{i}.attn_q")), new, groups, repeat, size)
        k = after_cache(rotate(project(h, f"blk.{i}.attn_k")), 2 * i)
        v = after_cache(project(h, f"blk.{i}.attn_v"), 2 * i + 1)
        scores = b.generic("mgrd,tgd->grmt", [q, k], [groups, repeat, new, total], PRODUCT)
        scores = b.generic("grmt,mt->grmt", [scores, mask], scores.shape, MASK.format(factor=size**-0.5))
        empty = b.emit("tensor.empty() : $T", scores.shape)
        odds = b.emit(
            f"linalg.softmax dimension(3) ins({scores.name} : $T) outs({empty.name} : $T) -> $T", scores.shape
        )
        mixed = b.reshape(b.generic("grmt,tgd->mgrd", [odds, v], q.shape, PRODUCT), new, width)
        x = b.generic("mk,mk->mk", [x, project(mixed, f"blk.{i}.attn_output")], x.shape, SUM)
        h = normalize(x, f"blk.{i}.ffn_norm")
        gate, up = project(h, f"blk.{i}.ffn_gate"), project(h, f"blk.{i}.ffn_up")
        h = b.generic("mk,mk->mk", [gate, up], gate.shape, GATE)
        x = b.generic("mk,mk->mk", [x, project(h, f"blk.{i}.ffn_down")], x.shape, SUM)
    b.end(project(normalize(b.rows(x, new - 1, 1), "output_norm"), "token_embd"))


def write(path: Path, model: Model) -> None:
    builder = Builder()
    for entry, (past, new) in ENTRIES.items():
        step(builder, entry, model, past, new)
    with path.open("w") as file:
        builder.write(file)
