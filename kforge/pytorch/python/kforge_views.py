"""Operators that only choose elements: views, padding, joining and gathering."""

import itertools
from collections.abc import Callable, Sequence

from kforge_code import Unlowered, literal
from kforge_fusion import Cost, Tensor, Writer, open_tests, tensor_of
from kforge_index import ZERO, Index, Point, reshape_point
from kforge_rules import Call, rule

Piece = tuple[Tensor, Sequence[int]]  # with where it starts on each axis


def view(x: Tensor, shape: Sequence[int], source: Callable[[Point], Sequence[Index]]) -> Tensor:
    return tensor_of(shape, x.dtype, lambda writer, at: writer.read(x, source(at)), Cost.VIEW)


def replaced(point: Point, axis: int, *indices: Index) -> Point:
    return (*point[:axis], *indices, *point[axis + 1 :])


def broadcast_point(point: Point, shape: Sequence[int]) -> Point:
    last = zip(point[len(point) - len(shape) :], shape, strict=True)
    return tuple(ZERO if extent == 1 else index for index, extent in last)


def expand(x: Tensor, shape: Sequence[int]) -> Tensor:
    return x if x.shape == tuple(shape) else view(x, shape, lambda at: broadcast_point(at, x.shape))


def reshape(x: Tensor, shape: Sequence[int]) -> Tensor:
    if x.shape == tuple(shape):
        return x
    return view(x, shape, lambda at: reshape_point(at, shape, x.shape))


def permute(x: Tensor, order: Sequence[int]) -> Tensor:
    shape = [x.shape[axis] for axis in order]
    return view(x, shape, lambda at: [at[order.index(axis)] for axis in range(len(order))])


def assemble(shape: Sequence[int], dtype: str, pieces: Sequence[Piece], fill: float = 0) -> Tensor:
    """A later piece covers an earlier one."""

    def element(writer: Writer, point: Point) -> str:
        value = None
        for piece, starts in pieces:
            own = [index - start for index, start in zip(point, starts, strict=True)]
            tests = list(zip(own, piece.shape, strict=True))
            if any(index.high < 0 or index.low >= end for index, end in tests):
                continue
            if piece is pieces[-1][0] and piece.dtype == dtype and not open_tests(tests):
                return writer.read(piece, own)
            value = value or writer.variable("piece", dtype, literal(fill, dtype))
            with writer.guard(tests):
                writer.add(f"{value} = {writer.read(piece, own)};")
        return value or literal(fill, dtype)

    return tensor_of(shape, dtype, element, Cost.CHEAP)


def starts_at(rank: int, axis: int, start: int) -> list[int]:
    return [start if at == axis else 0 for at in range(rank)]


@rule(
    "view _unsafe_view _reshape_alias squeeze unsqueeze alias detach clone prims.squeeze "
    "prims.view_of prims.collapse_view prims.split_dim prims.reshape"
)
def same_elements(call: Call) -> Tensor:
    if call.dtype != call.input.dtype:
        raise Unlowered("it views a tensor as another type")
    return reshape(call.input, call.shape)


@rule("expand")
def expanded(call: Call) -> Tensor:
    return expand(call.input, call.shape)


@rule("prims.broadcast_in_dim")
def spread(call: Call) -> Tensor:
    x, axes = call.input, call["broadcast_dimensions"]
    return view(x, call.shape, lambda at: broadcast_point(tuple(at[i] for i in axes), x.shape))


@rule("permute")
def permuted(call: Call) -> Tensor:
    return permute(call.input, [axis % len(call.shape) for axis in call["dims"]])


@rule("slice")
def sliced(call: Call) -> Tensor:
    axis, step = call.axis(), call["step"]
    start = slice(call["start"], None).indices(call.input.shape[axis])[0]
    return view(call.input, call.shape, lambda at: replaced(at, axis, at[axis] * step + start))


@rule("split_with_sizes")
def parted(call: Call) -> list[Tensor]:
    x, axis, sizes = call.input, call.axis(), call["split_sizes"]

    def part(start: int, size: int) -> Tensor:
        shape = (*x.shape[:axis], size, *x.shape[axis + 1 :])
        return view(x, shape, lambda at: replaced(at, axis, at[axis] + start))

    return list(map(part, itertools.accumulate(sizes, initial=0), sizes))


@rule("select")
def selected(call: Call) -> Tensor:
    axis = call.axis()
    index = ZERO + call["index"] % call.input.shape[axis]
    return view(call.input, call.shape, lambda at: (*at[:axis], index, *at[axis:]))


@rule("flip")
def flipped(call: Call) -> Tensor:
    axes = call.axes() if call["dims"] else []

    def source(point: Point) -> list[Index]:
        return [at * -1 + (call.shape[i] - 1) if i in axes else at for i, at in enumerate(point)]

    return view(call.input, call.shape, source)


@rule("diagonal")
def diagonal(call: Call) -> Tensor:
    starts = {call.axis("dim1"): max(-call["offset"], 0), call.axis("dim2"): max(call["offset"], 0)}

    def source(point: Point) -> list[Index]:
        others, axes = iter(point), range(len(point) + 1)
        return [point[-1] + starts[axis] if axis in starts else next(others) for axis in axes]

    return view(call.input, call.shape, source)


@rule("unfold")
def unfolded(call: Call) -> Tensor:
    axis, step = call.axis("dimension"), call["step"]
    return view(
        call.input, call.shape, lambda at: replaced(at[:-1], axis, at[axis] * step + at[-1])
    )


@rule("repeat")
def repeated(call: Call) -> Tensor:
    shape = call.input.shape
    return view(
        call.input,
        call.shape,
        lambda at: [i % n for i, n in zip(broadcast_point(at, shape), shape, strict=True)],
    )


@rule("cat")
def joined(call: Call) -> Tensor:
    rank = len(call.shape)
    axis, parts = call["dim"] % rank, [part for part in call["tensors"] if part.size]
    starts = itertools.accumulate((part.shape[axis] for part in parts), initial=0)
    pieces = [(part, starts_at(rank, axis, at)) for part, at in zip(parts, starts, strict=False)]
    return assemble(call.shape, call.dtype, pieces)


@rule("constant_pad_nd")
def padded(call: Call) -> Tensor:
    before = call["pad"][::2][::-1]
    starts = [0] * (len(call.shape) - len(before)) + before
    return assemble(call.shape, call.dtype, [(call.input, starts)], call["value"])


@rule("slice_scatter select_scatter")
def overwritten(call: Call) -> Tensor:
    axis, rank, part = call.axis(), len(call.shape), call["src"]
    if call["step"] not in (None, 1):
        raise Unlowered("it assigns to a slice with a step")
    if call.name == "select_scatter":
        part = reshape(part, (*part.shape[:axis], 1, *part.shape[axis:]))
    start = slice(call["start"] or call["index"], None).indices(call.shape[axis])[0]
    pieces = [(call.input, [0] * rank), (part, starts_at(rank, axis, start))]
    return assemble(call.shape, call.dtype, pieces)


def gather(x: Tensor, axis: int, places: Tensor) -> Tensor:
    def element(writer: Writer, point: Point) -> str:
        place = writer.index(writer.read(places, point), x.shape[axis])
        return writer.read(x, replaced(point, axis, place))

    return tensor_of(places.shape, x.dtype, element, Cost.CHEAP)


@rule("gather")
def gathered(call: Call) -> Tensor:
    x, places = (reshape(at, at.shape or (1,)) for at in (call.input, call["index"]))
    return reshape(gather(x, call.axis(), places), call.shape)


@rule("index _unsafe_index")
def indexed(call: Call) -> Tensor:
    """The indices' axes replace those that they index, or come first if those are apart."""
    x, given = call.input, {i: at for i, at in enumerate(call["indices"]) if at is not None}
    rank = max(len(places.shape) for places in given.values())
    first = min(given) if max(given) - min(given) < len(given) else 0

    def place(writer: Writer, axis: int, point: Point) -> Index:
        at = writer.read(given[axis], broadcast_point(point, given[axis].shape))
        return writer.index(f"{at} < 0 ? {at} + {x.shape[axis]} : {at}", x.shape[axis])

    def element(writer: Writer, point: Point) -> str:
        own, others = point[first : first + rank], iter(point[:first] + point[first + rank :])
        axes = range(len(x.shape))
        return writer.read(x, [place(writer, i, own) if i in given else next(others) for i in axes])

    return tensor_of(call.shape, x.dtype, element, Cost.CHEAP)
