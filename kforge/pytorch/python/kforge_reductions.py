"""Sums, extremes and running totals, in the forms that the rewrites can share among threads."""

import math
from collections.abc import Callable, Sequence

from kforge_code import is_floating, limits_of, literal
from kforge_fusion import Cost, Tensor, Writer, results_of
from kforge_index import INT_LIMIT, ZERO, Point, flatten, index_of
from kforge_pointwise import apply, cast, formula
from kforge_rules import Call, rule
from kforge_views import assemble, gather, permute, reshape, view

LONGEST_FLOAT_SUM = 32  # a longer one is kept in a double, since its mean may be subtracted
FEW_RESULTS, LONG = 2048, 16384  # such a reduction is made in two stages
PIECES, SHORTEST_PIECE = 8192, 2048  # of the first stage
SHARED_LOOP = 32  # the rewrites share no shorter one


def to_end(x: Tensor, axes: Sequence[int]) -> Tensor:
    return permute(x, [axis for axis in range(len(x.shape)) if axis not in axes] + list(axes))


def wants_stages(x: Tensor, kept: int) -> bool:
    return math.prod(x.shape[:kept]) < FEW_RESULTS and math.prod(x.shape[kept:]) >= LONG


def cut(x: Tensor, kept: int, fill: float) -> tuple[Tensor, int]:
    """Splits an axis, so that what follows is a piece of a good length. Also gives how many axes
    come before the piece. An extent without a good divisor is filled up."""
    wanted, axis = max(SHORTEST_PIECE, x.size // PIECES), len(x.shape) - 1
    while axis > kept and x.shape[axis] < wanted:
        wanted, axis = max(wanted // x.shape[axis], 1), axis - 1
    extent = x.shape[axis]
    divisors = (n for n in range(max(wanted // 4, 1), 4 * wanted) if not extent % n)
    length = min(divisors, key=lambda n: (n % 4 > 0, abs(n - wanted)), default=wanted)
    count, before, after = -(-extent // length), x.shape[:axis], x.shape[axis + 1 :]
    whole = assemble((*before, count * length, *after), x.dtype, [(x, [0] * len(x.shape))], fill)
    return reshape(whole, (*before, count, length, *after)), axis + 1


def total_loop(terms: Sequence[Tensor], kept: int, sign: str, dtype: str) -> list[Tensor]:
    shape = terms[0].shape

    def compute(writer: Writer, point: Point) -> list[str]:
        totals = [writer.variable("total", dtype, "0" if sign == "+" else "1") for _ in terms]
        with writer.loops(shape[kept:]) as turn:
            for total, term in zip(totals, terms, strict=True):
                writer.add(f"{total} {sign}= {writer.read(term, point + turn)};")
        return totals

    return results_of(Tensor(shape[:kept], (dtype,) * len(terms), compute, Cost.LOOP))


def totals(terms: Sequence[Tensor], axes: Sequence[int], sign: str = "+") -> list[Tensor]:
    """Of terms of one shape and type, in one loop. The results may have a wider type."""
    terms = [to_end(term, axes) for term in terms]
    kept, dtype = len(terms[0].shape) - len(axes), terms[0].dtype
    if not is_floating(dtype):
        dtype = "int64"
    elif sign == "*" or math.prod(terms[0].shape[kept:]) > LONGEST_FLOAT_SUM:
        dtype = "float64"
    if wants_stages(terms[0], kept):
        pieces = [cut(term, kept, sign == "*") for term in terms]
        terms = total_loop([piece for piece, _ in pieces], pieces[0][1], sign, dtype)
    return total_loop(terms, kept, sign, dtype)


def first_extreme(dtype: str, sign: str) -> str:
    return literal(limits_of(dtype)[sign == "<"], dtype)


def keep_extreme(writer: Writer, best: str, sign: str, value: str) -> None:
    """One that keeps a NaN, and that threads cannot share."""
    writer.add(f"{best} = {value} {sign} {best} || {value} != {value} ? {value} : {best};")


def extreme_loop(x: Tensor, kept: int, sign: str, placed: bool) -> list[Tensor]:
    """A NaN beats all else, and the first of equals counts. Threads can share a comparison only if
    it is plain, so the first NaN is looked for apart."""
    row, length = x.shape[kept:], math.prod(x.shape[kept:])
    counts = "int32" if length < INT_LIMIT else "int64"
    wide = x.dtype if is_floating(x.dtype) or x.dtype == "int64" else "int32"

    def short(writer: Writer, point: Point) -> list[str]:
        best = writer.variable("best", x.dtype, first_extreme(x.dtype, sign))
        with writer.loops(row) as turn:
            keep_extreme(writer, best, sign, writer.read(x, point + turn))
        return [best]

    def shared(writer: Writer, point: Point) -> list[str]:
        best = writer.variable("best", wide, first_extreme(x.dtype, sign))
        place = writer.variable("place", counts, "0") if placed else ""
        nan = writer.variable("nan_at", counts, str(length)) if is_floating(wide) else ""
        with writer.loops(row) as turn:
            value, at = writer.read(x, point + turn), flatten(turn, row)
            note = (f" {place} = ", at, ";") if placed else ()
            writer.add(f"if ({value} {sign} {best}) {{ {best} = {value};", *note, " }")
            if nan:
                seen = writer.let(counts, f"{value} != {value} ? ", at, f" : {length}")
                writer.add(f"{nan} = {seen} < {nan} ? {seen} : {nan};")
        if nan:
            best, place = f"{nan} < {length} ? NAN : {best}", f"{nan} < {length} ? {nan} : {place}"
        return [writer.let(x.dtype, best), *([writer.let("int64", place)] if placed else [])]

    dtypes = (x.dtype, "int64") if placed else (x.dtype,)
    compute = shared if placed or length >= SHARED_LOOP else short
    return results_of(Tensor(x.shape[:kept], dtypes, compute, Cost.LOOP))


def extremes(x: Tensor, axes: Sequence[int], sign: str, placed: bool) -> list[Tensor]:
    """The values and, if `placed`, where they are among the elements of those axes."""
    x, kept = to_end(x, axes), len(x.shape) - len(axes)
    if not wants_stages(x, kept):
        return extreme_loop(x, kept, sign, placed)
    shape = x.shape[:kept]
    x = reshape(x, (*shape, math.prod(x.shape[kept:]))) if placed else x
    pieces, before = cut(x, kept, limits_of(x.dtype)[sign == "<"])
    first = extreme_loop(pieces, before, sign, placed)
    second = extreme_loop(first[0], kept, sign, placed)
    if placed:
        within = reshape(gather(first[1], kept, reshape(second[1], (*shape, 1))), shape)
        second[1] = apply("{0} * {1} + {2}", "int64", second[1], pieces.shape[-1], within)
    return second


def count_of(call: Call) -> int:
    return math.prod(call.input.shape[axis] for axis in call.axes())


@rule("sum prod mean prims.sum")
def summed(call: Call) -> Tensor:
    sign = "*" if call.name == "prod" else "+"
    (total,) = totals([cast(call.input, call.dtype)], call.axes(), sign)
    if call.name == "mean":
        total = apply("{0} / {1}", total.dtype, total, count_of(call))
    return reshape(cast(total, call.dtype), call.shape)


@rule("any all")
def tested(call: Call) -> Tensor:
    axes = [] if call["dim"] == [] else call.axes()
    (found,) = extremes(cast(call.input, "bool"), axes, ">" if call.name == "any" else "<", False)
    return reshape(cast(found, call.dtype), call.shape)


@rule("amax amin max.default min.default max.dim min.dim argmax argmin")
def extreme(call: Call) -> list[Tensor]:
    only_place = call.name.startswith("arg")
    sign, placed = ">" if "max" in call.name else "<", only_place or call.name.endswith(".dim")
    found = extremes(call.input, call.axes(), sign, placed)
    return [reshape(result, call.shape) for result in found[only_place:]]


def origin_for(x: Tensor, axes: Sequence[int], count: int) -> Tensor:
    """A value among the data, so that squares around it do not cancel. For floats any element will
    do, as doubles have the digits to spare; doubles need a pass of their own for the mean."""
    shape = [1 if axis in axes else extent for axis, extent in enumerate(x.shape)]
    if x.dtype == "float64":
        return reshape(apply("{0} / {1}", x.dtype, totals([x], axes)[0], count), shape)
    return view(x, shape, lambda point: [ZERO if i in axes else at for i, at in enumerate(point)])


@rule("var.correction var_mean.correction prims.var")
def variance(call: Call) -> list[Tensor]:
    axes, count, wide = call.axes(), count_of(call), "float64"
    origin = cast(origin_for(call.input, axes, count), wide)
    apart = apply("{0} - {1}", wide, call.input, origin)
    first, second = totals([apart, formula("{0} * {0}", wide, apart)], axes)
    shift = apply("{0} / {1}", wide, first, count)
    squares = apply("{0} - {1} * {2}", wide, second, first, shift)
    freedom = max(count - (1 if call["correction"] is None else call["correction"]), 0)
    results = [apply("({0} < 0 ? 0 : {0}) / {1}", wide, squares, freedom)]
    if "mean" in call.name:
        results.append(apply("{0} + {1}", wide, reshape(origin, shift.shape), shift))
    return [reshape(cast(result, call.dtype), call.shape) for result in results]


@rule("cumsum cumprod")
def running(call: Call) -> Tensor:
    x, axis = reshape(cast(call.input, call.dtype), call.shape or (1,)), call.axis()
    sign, first = ("+", "0") if call.name == "cumsum" else ("*", "1")

    def scan(writer: Writer, store: Callable[[Point, list[str]], None]) -> None:
        others = [writer.counter("i", extent) for i, extent in enumerate(x.shape) if i != axis]
        with writer.nest(others):
            total = writer.variable("total", "float64" if is_floating(x.dtype) else "int64", first)
            with writer.loops([x.shape[axis]]) as turn:
                point = (*map(index_of, others[:axis]), *turn, *map(index_of, others[axis:]))
                writer.add(f"{total} {sign}= {writer.read(x, point)};")
                store(point, [total])

    return reshape(Tensor(x.shape, x.dtypes, x.compute, Cost.SCAN, scan=scan), call.shape)
