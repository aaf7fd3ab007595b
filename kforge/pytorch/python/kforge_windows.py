"""Operators whose elements each take a window of their input: products, convolutions and pools."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kforge_code import is_floating, literal
from kforge_fusion import Cost, Tensor, Test, Writer, tensor_of
from kforge_index import ZERO, Index, Point, flatten
from kforge_pointwise import apply
from kforge_reductions import first_extreme, keep_extreme, totals, wants_stages
from kforge_rules import Call, rule
from kforge_views import reshape, view

LONGEST_FLOAT_DOT = 2048  # the roundings of a longer one come too near the limit for floats


@dataclass
class Tap:
    """One turn of a window along one axis."""

    source: Index  # in the input, which it may miss
    weight: Index
    tests: list[Test]  # what else must hold


@dataclass
class Slide:
    """How a window moves along one axis. `tap` takes the result's index and the turn."""

    turns: int
    tap: Callable[[Index, Index], Tap]


def plain_slide(size: int, stride: int, padding: int, dilation: int) -> Slide:
    return Slide(size, lambda at, turn: Tap(at * stride + turn * dilation - padding, turn, []))


def transposed_slide(size: int, stride: int, padding: int, dilation: int) -> Slide:
    """Takes only the weights for which source * stride + weight * dilation is at + padding."""
    common = math.gcd(stride, dilation)
    period, step = stride // common, dilation // common

    def tap(at: Index, turn: Index) -> Tap:
        reach, rest = (at + padding).divide(common)
        first = reach * pow(step, -1, period) % period
        source = reach // period if step == 1 else (reach - first * step) // period
        weight = first + turn * period
        return Tap(source - turn * step, weight, [(rest, 1), (weight, size)])

    return Slide(-(-size // period), tap)


def adaptive_slide(extent: int, count: int) -> Slide:
    if not extent % count:
        return plain_slide(extent // count, extent // count, 0, 1)

    def tap(at: Index, turn: Index) -> Tap:
        source = at * extent // count + turn
        return Tap(source, turn, [(at * extent + (extent - 1) - source * count, extent + count)])

    return Slide(
        max(-(-(i + 1) * extent // count) - i * extent // count for i in range(count)), tap
    )


def for_each_axis(values: Sequence[int] | None, rank: int) -> list[int]:
    values = values or [1]
    return list(values) * (rank // len(values))


def slides_of(call: Call, sizes: Sequence[int], strides: Sequence[int]) -> list[Slide]:
    make = transposed_slide if call["transposed"] else plain_slide
    settings = (sizes, strides, call["padding"], call["dilation"])
    return list(map(make, *(for_each_axis(setting, len(sizes)) for setting in settings)))


def taps_at(slides: Sequence[Slide], point: Point, turn: Point) -> list[Tap]:
    rank = len(slides)
    return [at.tap(i, k) for at, i, k in zip(slides, point[-rank:], turn[-rank:], strict=True)]


def tests_of(taps: Sequence[Tap], x: Tensor) -> list[Test]:
    inside = zip((tap.source for tap in taps), x.shape[-len(taps) :], strict=True)
    return [*inside, *(test for tap in taps for test in tap.tests)]


def summing(
    call: Call, turns: Sequence[int], add: Callable[[Writer, Point, Point, str], None]
) -> Tensor:
    """`add` takes the result's point, the turn and the total."""
    long = is_floating(call.dtype) and math.prod(turns) > LONGEST_FLOAT_DOT

    def element(writer: Writer, point: Point) -> str:
        total = writer.variable("total", "float64" if long else call.dtype, "0")
        with writer.loops(turns) as turn:
            add(writer, point, turn, total)
        return writer.let(call.dtype, total) if long else total

    return tensor_of(call.shape, call.dtype, element, Cost.LOOP)


@rule("mm.default bmm.default")
def product(call: Call) -> Tensor:
    a, b = call.values
    shape = (*call.shape, a.shape[-1])
    left = view(a, shape, lambda at: (*at[:-2], at[-1]))
    right = view(b, shape, lambda at: (*at[:-3], at[-1], at[-2]))
    terms = apply("{0} * {1}", call.dtype, left, right)
    if wants_stages(terms, len(call.shape)):
        return apply("{0}", call.dtype, totals([terms], [len(call.shape)])[0])

    def add(writer: Writer, point: Point, turn: Point, total: str) -> None:
        writer.add(f"{total} += {writer.read(terms, point + turn)};")

    return summing(call, shape[-1:], add)


@rule("convolution")
def convolution(call: Call) -> Tensor:
    x, weight, groups = call.input, call["weight"], call["groups"]
    slides = slides_of(call, weight.shape[2:], call["stride"])
    channels, filters = x.shape[1] // groups, call.shape[1] // groups

    def add(writer: Writer, point: Point, turn: Point, total: str) -> None:
        group, own_filter = point[1].divide(filters)
        channel, taps = group * channels + turn[0], taps_at(slides, point, turn)
        which = (channel, own_filter) if call["transposed"] else (point[1], turn[0])
        with writer.guard(tests_of(taps, x)):
            value = writer.read(x, (point[0], channel, *(tap.source for tap in taps)))
            factor = writer.read(weight, (*which, *(tap.weight for tap in taps)))
            writer.add(f"{total} += {value} * {factor};")

    result = summing(call, [channels, *(slide.turns for slide in slides)], add)
    if not call["bias"]:
        return result
    bias = reshape(call["bias"], [call.shape[1]] + [1] * len(slides))
    return apply("{0} + {1}", call.dtype, result, bias)


def pool_slides(call: Call) -> list[Slide]:
    rank = 3 if "3d" in call.name else 2
    if "adaptive" in call.name:
        return list(map(adaptive_slide, call.input.shape[-rank:], call.shape[-rank:]))
    sizes = for_each_axis(call["kernel_size"], rank)
    return slides_of(call, sizes, call["stride"] or sizes)


def pooled_point(point: Point, taps: Sequence[Tap]) -> Point:
    return (*point[: -len(taps)], *(tap.source for tap in taps))


@rule("max_pool2d_with_indices max_pool3d_with_indices adaptive_max_pool2d adaptive_max_pool3d")
def max_pool(call: Call) -> list[Tensor]:
    """The places have loops of their own, since few modules use them."""
    x, slides = call.input, pool_slides(call)

    def element(writer: Writer, point: Point, placed: bool = False) -> str:
        best = writer.variable("best", x.dtype, first_extreme(x.dtype, ">"))
        place = writer.variable("place", "int64", "-1") if placed else ""
        with writer.loops([slide.turns for slide in slides]) as turn:
            taps = taps_at(slides, point, turn)
            with writer.guard(tests_of(taps, x)):
                value = writer.read(x, pooled_point(point, taps))
                if placed:
                    at = flatten([tap.source for tap in taps], x.shape[-len(taps) :])
                    leads = f"{place} < 0 || {value} > {best} || {value} != {value}"
                    writer.add(f"{place} = {leads} ? ", at, f" : {place};")
                keep_extreme(writer, best, ">", value)
        return place or best

    return [
        tensor_of(call.shape, x.dtype, element, Cost.LOOP),
        tensor_of(call.shape, "int64", lambda writer, at: element(writer, at, True), Cost.LOOP),
    ]


def window_length(writer: Writer, call: Call, axis: int, at: Index) -> int | str:
    """How many elements an average counts along one axis, which is counted from the end."""
    slides, extent = pool_slides(call), call.input.shape[axis]
    start, turns = slides[axis].tap(at, ZERO).source, slides[axis].turns
    if "adaptive" in call.name:
        length = (at * extent + (extent + call.shape[axis] - 1)) // call.shape[axis] - start
        return writer.let("int32", length) if length.terms else length.constant
    margin = for_each_axis(call["padding"], len(slides))[axis] if call["count_include_pad"] else 0
    if start.low >= -margin and start.high + turns <= extent + margin:
        return turns
    low, high = writer.let("int64", start), writer.let("int64", start + turns)
    end = f"({high} < {extent + margin} ? {high} : {extent + margin})"
    return writer.let("int32", f"{end} - ({low} > {-margin} ? {low} : {-margin})")


@rule("avg_pool2d avg_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d")
def average_pool(call: Call) -> Tensor:
    x, slides = call.input, pool_slides(call)

    def add(writer: Writer, point: Point, turn: Point, total: str) -> None:
        taps = taps_at(slides, point, turn)
        with writer.guard(tests_of(taps, x)):
            writer.add(f"{total} += {writer.read(x, pooled_point(point, taps))};")

    def count(writer: Writer, point: Point) -> str:
        lengths = [window_length(writer, call, i, point[i]) for i in range(-len(slides), 0)]
        fixed = literal(math.prod(at for at in lengths if isinstance(at, int)), call.dtype)
        others = [at for at in lengths if isinstance(at, str)]
        return writer.let(call.dtype, " * ".join([fixed, *others])) if others else fixed

    divisor = call["divisor_override"] or tensor_of(call.shape, call.dtype, count, Cost.CHEAP)
    total = summing(call, [slide.turns for slide in slides], add)
    return apply("{0} / {1}", call.dtype, total, divisor)
