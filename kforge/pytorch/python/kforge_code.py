"""The C that a module is lowered to: its types, its statements, and their text."""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from kforge_index import INT_LIMIT, Counter, Index, combine

C_TYPES = {
    "float32": "float",
    "float64": "double",
    "bool": "bool",
    "int8": "signed char",
    "uint8": "unsigned char",
    "int16": "short",
    "int32": "int",
    "int64": "long long",
}
LONGEST_MERGED = INT_LIMIT // 2 - 2  # a GPU's threads are counted in an int up to here
LARGEST_FLOAT = 3.4028235677973366e38  # what is below it rounds to a finite float

Line = tuple[str | Index, ...]


class Unlowered(Exception):
    """Says why a module gets no C."""


@dataclass
class Block:
    """A loop if it has a counter, and otherwise an `if`."""

    counter: Counter | None = None
    test: Line = ()
    parallel: bool = False
    body: list["Block | Line"] = field(default_factory=list)

    @property
    def inner_loop(self) -> "Block | None":
        """The loop of its own kind that is all of its body."""
        inner = self.body[0] if self.counter and len(self.body) == 1 else None
        is_loop = isinstance(inner, Block) and inner.counter and inner.parallel == self.parallel
        return inner if is_loop and isinstance(inner, Block) else None


def is_floating(dtype: str) -> bool:
    return dtype.startswith("float")


def limits_of(dtype: str) -> tuple[float, float]:
    if is_floating(dtype):
        return -math.inf, math.inf
    if dtype in ("bool", "uint8"):
        return 0, 1 if dtype == "bool" else 255
    half = 1 << (int(dtype.removeprefix("int")) - 1)
    return -half, half - 1


def float_text(value: float) -> str:
    """The fewest digits that give the same float."""
    bits = struct.pack("f", value)
    roundings = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    near = (at for at in roundings if abs(at) < LARGEST_FLOAT and struct.pack("f", at) == bits)
    return f"{next(near)!r}f"


def literal(value: float, dtype: str) -> str:
    """As an operand."""
    if dtype == "bool":
        return "1" if value else "0"
    if not is_floating(dtype):
        low, high = map(int, limits_of(dtype))
        value = (int(value) - low) % (high - low + 1) + low  # as PyTorch wraps it
        text = str(value)
        text = f"{-(2**63) + 1} - 1" if value == -(2**63) else text
    elif math.isnan(value):
        text = "NAN"
    elif abs(value) >= (LARGEST_FLOAT if dtype == "float32" else math.inf):
        text = "INFINITY" if value > 0 else "-INFINITY"
    else:
        text = float_text(value) if dtype == "float32" else repr(float(value))
    return f"({text})" if text[0] == "-" else text


def indices_in(item: Block | Line) -> Iterator[Index]:
    if isinstance(item, Block):
        for inner in (item.test, *item.body):
            yield from indices_in(inner)
    else:
        yield from (piece for piece in item if isinstance(piece, Index))


def line_without(line: Line, counter: Counter) -> Line:
    return tuple(
        combine((term for term in piece.terms if term[0] is not counter), piece.constant)
        if isinstance(piece, Index)
        else piece
        for piece in line
    )


def drop_counter(block: Block, counter: Counter) -> None:
    block.test = line_without(block.test, counter)
    for i, item in enumerate(block.body):
        if isinstance(item, Block):
            drop_counter(item, counter)
        else:
            block.body[i] = line_without(item, counter)


def count_as_one(outer: Counter, inner: Counter, body: Block) -> bool:
    return outer.extent * inner.extent <= LONGEST_MERGED and all(
        index.factor(outer) == index.factor(inner) * inner.extent
        and not any({outer, inner} & part.base.counters for part in index.parts)
        for index in indices_in(body)
    )


def merge_loops(block: Block) -> None:
    """Makes one loop of two that walk every buffer as one would."""
    for item in block.body:
        if isinstance(item, Block):
            merge_loops(item)
    outer, inner = block.counter, block.inner_loop
    if outer and inner and inner.counter and count_as_one(outer, inner.counter, inner):
        drop_counter(inner, outer)
        inner.counter.extent *= outer.extent
        block.counter, block.body = inner.counter, inner.body


def line_text(line: Line) -> str:
    return "".join(map(str, line))


def counter_type(extent: int) -> str:
    return "int" if extent <= LONGEST_MERGED else "long long"


def block_text(block: Block, depth: int) -> list[str]:
    margin = "    " * depth
    head = f"if ({line_text(block.test)})"
    if block.counter:
        name, extent = block.counter.name, block.counter.extent
        head = f"for ({counter_type(extent)} {name} = 0; {name} < {extent}; {name}++)"
    lines = [f"{margin}{head} {{"]
    for item in block.body:
        if isinstance(item, Block):
            lines += block_text(item, depth + 1)
        else:
            lines.append(f"{margin}    {line_text(item)}")
    return [*lines, margin + "}"]


def nest_text(nest: Block) -> list[str]:
    merge_loops(nest)
    levels, loop = 1, nest
    while loop.inner_loop:
        levels, loop = levels + 1, loop.inner_loop
    collapse = f" collapse({levels})" if levels > 1 else ""
    return [f"#pragma omp parallel for{collapse}", *block_text(nest, 1)]
