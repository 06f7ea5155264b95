"""Programs that should be about as fast as a plainer one, with their inputs and right results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
NAMES = {"float32": "f32", "float16": "f16", "int8": "i8", "int32": "i32", "int64": "i64"}
RNG = np.random.default_rng(0)
PRODUCT = "%p = arith.mulf %a, %b : f32\n%r = arith.addf %o, %p : f32"


@dataclass
class Program:
    text: str
    inputs: Sequence[Array]
    want: Array
    passes: Sequence[str] = ()


@dataclass
class Pair:
    name: str
    aim: float
    program: Program
    plain: Program
    most_extra: float = float("inf")


def tensor(shape: Sequence[Any], element: str = "f32") -> str:
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"


def type_of(array: Array) -> str:
    return tensor(array.shape, NAMES[array.dtype.name])


def normal(*shape: int) -> Array:
    return RNG.standard_normal(shape, dtype=np.float32)


def program(inputs: Sequence[Array], want: Array, body: str, result: str = "") -> Program:
    """The body turns %x0, %x1... into %y."""
    arguments, result = ", ".join(f"%x{i}: {type_of(x)}" for i, x in enumerate(inputs)), result or tensor(want.shape)
    return Program(f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %y : {result}\n}}\n", inputs, want)


def indexing(spec: str) -> tuple[str, bool]:
    """Returns the attributes of a linalg.generic, and whether it reduces.

    spec is as for einsum, where a capital reverses a loop of two.
    """
    operands, kept = spec.split("->")
    loops = list(dict.fromkeys(kept + operands.replace(",", "").lower()))
    indices = (", ".join(c if c.islower() else f"1 - {c.lower()}" for c in m) for m in [*operands.split(","), kept])
    maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({each})>" for each in indices)
    kinds = ", ".join('"parallel"' if loop in kept else '"reduction"' for loop in loops)
    return f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}}", len(loops) > len(kept)


def generic(name: str, spec: str, inputs: dict[str, str], result: str, body: str, start: str = "0.0") -> str:
    """The body turns %a, %b... and %o into %r."""
    attributes, reduces = indexing(spec)
    elements = "".join(f"%{v}: {t[7:-1].split('x')[-1]}, " for v, t in zip("abc", inputs.values(), strict=False))
    init = f"arith.constant dense<{start}>" if reduces else "tensor.empty()"
    return (
        f"{name}_init = {init} : {result}\n"
        f"{name} = linalg.generic {attributes}\n"
        f"ins({', '.join(inputs)} : {', '.join(inputs.values())}) outs({name}_init : {result}) {{\n"
        f"^bb0({elements}%o: f32):\n{body}\nlinalg.yield %r : f32\n}} -> {result}\n"
    )


def narrow_weights(rows: int, n: int, k: int, block: int = 32) -> Iterator[Pair]:
    """Weights are widened by an op of their own, as exporters write it."""
    x, wide = normal(rows, k), tensor((n, k))
    scales = (RNG.random((n, k // block)) + 0.5).astype(np.float16)

    def linear(weights: Sequence[Array], values: Array, decode: str, w: str = "%w") -> Program:
        product = generic("%y", "mk,nk->mn", {"%x0": type_of(x), w: wide}, tensor((rows, n)), PRODUCT)
        return program([x, *weights], x.astype(float) @ values.reshape(n, k).astype(float).T, decode + product)

    def blocks(q: Array, values: Array, spec: str, widen: str) -> Program:
        body = f"{widen}\n%s = arith.extf %b : f16 to f32\n%r = arith.mulf %q, %s : f32"
        decode = generic("%d", spec, {"%x1": type_of(q), "%x2": type_of(scales)}, tensor(values.shape), body)
        groups = [[0], list(range(1, values.ndim))]
        decode += f"%w = tensor.collapse_shape %d {groups} : {tensor(values.shape)} into {wide}\n"
        return linear([q, scales], values.reshape(n, -1, block) * scales[..., None].astype(float), decode)

    full, half = normal(n, k), normal(n, k).astype(np.float16)
    q8 = RNG.integers(-128, 128, (n, k // block, block), dtype=np.int8)
    q4 = np.ascontiguousarray(q8[..., : block // 2])
    nibble = """%h = linalg.index 2 : index\n%h8 = arith.index_cast %h : index to i8\n%c4 = arith.constant 4 : i8
        %c8 = arith.constant 8 : i8\n%c15 = arith.constant 15 : i8\n%by = arith.muli %h8, %c4 : i8
        %down = arith.shrui %a, %by : i8\n%low = arith.andi %down, %c15 : i8\n%v = arith.subi %low, %c8 : i8
        %q = arith.sitofp %v : i8 to f32"""
    plain = linear([full], full, "", "%x1")
    programs = {
        "f16": linear(
            [half], half, generic("%w", "nk->nk", {"%x1": type_of(half)}, wide, "%r = arith.extf %a : f16 to f32")
        ),
        "8-bit": blocks(q8, q8, "nbj,nb->nbj", "%q = arith.sitofp %a : i8 to f32"),
        "4-bit": blocks(q4, np.stack([q4 & 15, q4 >> 4 & 15], 2) - 8, "nbj,nb->nbhj", nibble),
    }
    for name, each in programs.items():
        yield Pair(f"{name} weights, {rows} rows", 1.0 if rows == 1 else 0.8, each, plain, n * k)


def greatest(x: Array) -> Program:
    top = generic("%y", "i->", {"%x0": type_of(x)}, "tensor<f32>", "%r = arith.maximumf %a, %o : f32", "0xFF800000")
    return program([x], x.max(), top)


def argmax(n: int) -> Pair:
    x = normal(n)
    body = f"""%low = arith.constant dense<0xFF800000> : tensor<f32>\n%zero = arith.constant dense<0> : tensor<i64>
        %top, %y = linalg.generic {{iterator_types = ["reduction"],
          indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>]}}
          ins(%x0 : {type_of(x)}) outs(%low, %zero : tensor<f32>, tensor<i64>) {{
        ^bb0(%v: f32, %best: f32, %at: i64):
          %i = linalg.index 0 : index\n%i64 = arith.index_cast %i : index to i64
          %m = arith.maximumf %v, %best : f32\n%more = arith.cmpf ogt, %v, %best : f32
          %s = arith.select %more, %i64, %at : i64\nlinalg.yield %m, %s : f32, i64
        }} -> (tensor<f32>, tensor<i64>)"""
    return Pair("argmax / max", 0.6, program([x], np.array(x.argmax()), body, "tensor<i64>"), greatest(x))


def prefix_sum(n: int) -> Pair:
    x = RNG.integers(0, 4, n).astype(np.float32)
    t = type_of(x)
    body = f"""%e = tensor.empty() : {t}\n%z = arith.constant dense<0.0> : tensor<f32>
        %y, %last = tm_tensor.scan dimension(0) inclusive(true) ins(%x0 : {t}) outs(%e, %z : {t}, tensor<f32>) {{
        ^bb0(%a: f32, %b: f32):\n%r = arith.addf %a, %b : f32\ntm_tensor.yield %r : f32\n}} -> {t}, tensor<f32>"""
    negate = generic("%y", "i->i", {"%x0": t}, t, "%r = arith.negf %a : f32")
    return Pair("prefix sum / negate", 0.4, program([x], x.cumsum(dtype=float), body), program([x], -x, negate))


def opened(pair: Pair, sizes: str) -> Pair:
    """The pair with some sizes left to run time. Its programs must not allocate by them."""
    for each in (pair.program, pair.plain):
        each.text = each.text.replace(sizes, "?x")
    return Pair(f"dynamic {pair.name}", pair.aim, pair.program, pair.plain)


def row_sum(x: Array, name: str = "%y") -> str:
    return generic(name, "ri->r", {"%x0": type_of(x)}, tensor(x.shape[:1]), "%r = arith.addf %a, %o : f32")


def row_scans(rows: int, n: int) -> Pair:
    x, t, last = RNG.integers(0, 4, (rows, n)).astype(np.float32), tensor((rows, "?")), tensor((rows,))
    scan = f"""%z = arith.constant dense<0.0> : {last}
        %y, %last = tm_tensor.scan dimension(1) inclusive(true) ins(%x : {t}) outs(%x, %z : {t}, {last}) {{
        ^bb0(%a: f32, %b: f32):\n%r = arith.addf %a, %b : f32\ntm_tensor.yield %r : f32\n}} -> {t}, {last}"""

    def whole(body: str, want: Array) -> Program:
        return Program(f"func.func @main(%x: {t}) -> {t} {{\n{body}\nreturn %y : {t}\n}}\n", [x], want)

    negate = whole(f"%y = arith.negf %x : {t}", -x)
    return Pair(f"{rows} dynamic prefix sums / negate", 0.35, whole(scan, x.cumsum(1, dtype=float)), negate)


def variances(n: int) -> Iterator[Pair]:
    """Each gives the sum of the squared distances from the mean. Two passes take twice as long as a sum."""
    x = normal(1, n) + 1
    t, one, want = type_of(x), tensor((1,)), x.var(1, dtype=float) * n
    plain = program([x], x.sum(1, dtype=float), row_sum(x))
    square = f"""%n = arith.constant {n}.0 : f32\n%mean = arith.divf %b, %n : f32\n%d = arith.subf %a, %mean : f32
        %p = arith.mulf %d, %d : f32\n%r = arith.addf %o, %p : f32"""
    passes = row_sum(x, "%sum") + generic("%y", "ri,r->r", {"%x0": t, "%sum": one}, one, square)
    yield Pair("variance / sum", 0.4, program([x], want, passes), plain)
    row, fast = "affine_map<(r, i) -> (r)>", "fastmath<reassoc> : f32"
    update = f"""%z = arith.constant dense<0.0> : {one}\n%one = arith.constant 1.0 : f32
        %count, %mean, %y = linalg.generic {{iterator_types = ["parallel", "reduction"],
          indexing_maps = [affine_map<(r, i) -> (r, i)>, {row}, {row}, {row}]}}
          ins(%x0 : {t}) outs(%z, %z, %z : {one}, {one}, {one}) {{
        ^bb0(%v: f32, %n: f32, %m: f32, %s: f32):
          %n1 = arith.addf %n, %one : f32\n%d = arith.subf %v, %m : f32\n%by = arith.divf %d, %n1 : f32
          %m1 = arith.addf %m, %by {fast}\n%e = arith.subf %v, %m1 : f32\n%p = arith.mulf %d, %e {fast}
          %s1 = arith.addf %s, %p {fast}\nlinalg.yield %n1, %m1, %s1 : f32, f32, f32
        }} -> ({one}, {one}, {one})"""
    yield Pair("Welford's variance / sum", 0.4, program([x], want, update), plain)
    loop = f"""%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%n = arith.constant {n} : index
        %z = arith.constant 0.0 : f32
        %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> f32 {{
          %v = tensor.extract %x0[%c0, %i] : {t}\n%r = arith.addf %s, %v {fast}\nscf.yield %r : f32
        }}\n%y = tensor.from_elements %sum : {one}"""
    yield Pair("loop that carries a sum / sum", 0.7, program([x], plain.want, loop), plain)


def top_k(n: int, k: int) -> Pair:
    """As torch-mlir writes it: a sort of the values and their positions, and a slice."""
    x = normal(n)
    t, at, best = type_of(x), tensor((n,), "i64"), tensor((k,), "i64")
    body = f"""%e = tensor.empty() : {at}
        %at = linalg.generic {{iterator_types = ["parallel"], indexing_maps = [affine_map<(i) -> (i)>]}}
          outs(%e : {at}) {{
        ^bb0(%o: i64):
          %i = linalg.index 0 : index\n%r = arith.index_cast %i : index to i64\nlinalg.yield %r : i64
        }} -> {at}
        %s:2 = tm_tensor.sort dimension(0) outs(%x0, %at : {t}, {at}) {{
        ^bb0(%a: f32, %b: f32, %i: i64, %j: i64):\n%r = arith.cmpf oge, %a, %b : f32\ntm_tensor.yield %r : i1
        }} -> {t}, {at}
        %y = tensor.extract_slice %s#1[0] [{k}] [1] : {at} to {best}"""
    want = np.argsort(-x, kind="stable")[:k]
    return Pair(f"top {k} / max", 0.25, program([x], want, body, best), greatest(x), n)


def lookup(n: int, k: int) -> Pair:
    table, ids = normal(n, k).astype(np.float16), RNG.integers(0, n, 16, dtype=np.int32)
    at, want = "%i = arith.index_cast %a : i32 to index\n%j = linalg.index 1 : index\n", table[ids].astype(float)

    def gather(read: str) -> str:
        return generic("%y", "i->ij", {"%x1": type_of(ids)}, tensor(want.shape), at + read)

    widen = generic("%w", "nk->nk", {"%x0": type_of(table)}, tensor((n, k)), "%r = arith.extf %a : f16 to f32")
    first = widen + gather(f"%r = tensor.extract %w[%i, %j] : {tensor((n, k))}")
    last = gather(f"%h = tensor.extract %x0[%i, %j] : {type_of(table)}\n%r = arith.extf %h : f16 to f32")
    return Pair(
        "rows of a widened table", 0.7, program([table, ids], want, first), program([table, ids], want, last), n * k
    )


def cache_row(n: int, k: int) -> Pair:
    def write(rows: int) -> Program:
        x, t = normal(1, k), tensor((rows, k))
        body = f"""%at = tensor.extract %x1[] : tensor<i32>\n%i = arith.index_cast %at : i32 to index
            %old = ml_program.global_load @cache : {t}
            %new = tensor.insert_slice %x0 into %old[%i, 0] [1, {k}] [1, 1] : {type_of(x)} into {t}
            ml_program.global_store @cache = %new : {t}
            %y = tensor.extract_slice %new[4, 0] [2, {k}] [1, 1] : {t} to {tensor((2, k))}"""
        made = program([x, np.array(5, np.int32)], np.concatenate([0 * x, x]), body)
        made.text = f"ml_program.global private mutable @cache(dense<0.0> : {t}) : {t}\n{made.text}"
        return made

    return Pair("row of a large / small cache", 0.6, write(n), write(8), 6 * n * k)


def softmax_of(x: Array) -> Array:
    e = np.exp(x.astype(float) - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def attention(heads: int, tokens: int, size: int) -> Pair:
    q, k, v = (normal(heads, tokens, size) / 3 for _ in range(3))
    t, s, scores = type_of(q), tensor((heads, tokens, tokens)), q.astype(float) @ k.transpose(0, 2, 1)

    def products(between: str, weights: str) -> str:
        first = generic("%s", "hqd,hkd->hqk", {"%x0": t, "%x1": t}, s, PRODUCT)
        return first + between + generic("%y", "hqk,hkd->hqd", {weights: s, "%x2": t}, t, PRODUCT)

    softmax = f"%e = tensor.empty() : {s}\n%w = linalg.softmax dimension(2) ins(%s : {s}) outs(%e : {s}) -> {s}\n"
    whole = program([q, k, v], softmax_of(scores) @ v, products(softmax, "%w"))
    return Pair(
        "attention / its two products", 0.8, whole, program([q, k, v], scores @ v, products("", "%s")), scores.size
    )


def dynamic_softmax(rows: int, n: int) -> Pair:
    def softmax(x: Array, t: str) -> Program:
        op = f"%y = linalg.softmax dimension(1) ins(%x : {t}) outs(%x : {t}) -> {t}"
        return Program(f"func.func @main(%x: {t}) -> {t} {{\n{op}\nreturn %y : {t}\n}}\n", [x], softmax_of(x))

    even = normal(rows, (n + 31) // 32 * 32)
    return Pair("dynamic / static softmax", 0.65, softmax(normal(rows, n), tensor("??")), softmax(even, type_of(even)))


def tiled_by_hand(n: int, tiles: str) -> Pair:
    a, b = normal(n, n), normal(n, n)
    t = type_of(a)
    plain = program([a, b], a.astype(float) @ b, generic("%y", "mk,kn->mn", {"%x0": t, "%x1": t}, t, PRODUCT))
    tiled = Program(plain.text, plain.inputs, plain.want, [f"--linalg-tile=tile-sizes={tiles} loop-type=parallel"])
    return Pair("matmul tiled by hand", 0.6, tiled, plain)


def all_pairs() -> list[Pair]:
    weights = [*narrow_weights(1, 8192, 1024), *narrow_weights(16, 2048, 1024)]
    rest = [argmax(1 << 22), prefix_sum(1 << 21), lookup(16384, 512), cache_row(8192, 512), attention(4, 1024, 64)]
    rows = [opened(argmax(3000017), "3000017x"), row_scans(4, 500009), *variances(1 << 22), top_k(1 << 22, 40)]
    return [*weights, *rest, *rows, dynamic_softmax(1024, 1021), tiled_by_hand(512, "64,64")]
