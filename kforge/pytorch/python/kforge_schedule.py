"""Chooses which tensors are stored and the loops that store each, and writes the function."""

import contextlib
import math
import re
from collections.abc import Sequence

from kforge_code import C_TYPES, LONGEST_MERGED, Block, Unlowered, nest_text
from kforge_fusion import Cost, Misplaced, Tensor, Writer
from kforge_index import Counter, Point, flatten, index_of

MOST_NESTS = 16
MOST_TERMS = 1800  # the rewrites take 3,000, but need seconds for each plan well before that
FEW_ROWS, LONG_ROW = 1024, 8192  # such rows would leave most of a GPU idle
INCLUDES = ["math.h", "stdbool.h", "stdlib.h"]

Buffers = Sequence[tuple[str, Tensor]]
Axes = list[list[Counter]]  # each axis of a tensor is counted by one loop or more


class Probe(Writer):
    """Notes at which points the outermost reductions are needed."""

    def __init__(self, homes: dict[Tensor, list[str]]) -> None:
        super().__init__(homes)
        self.points: list[Point] = []

    def compute(self, tensor: Tensor, point: Point) -> list[str]:
        if tensor.cost is Cost.LOOP:
            self.points.append(point)
        if tensor.cost in (Cost.LOOP, Cost.SCAN):
            return ["0"] * len(tensor.dtypes)
        return tensor.compute(self, point)


def point_of(axes: Axes) -> Point:
    return tuple(flatten([*map(index_of, axis)], [at.extent for at in axis]) for axis in axes)


def reductions_in(writer: Writer, tensor: Tensor, axes: Axes) -> list[Point]:
    probe = Probe(writer.homes)
    with probe.nest([counter for axis in axes for counter in axis]):
        probe.compute(tensor, point_of(axes))
    return probe.points


def split_axis(writer: Writer, axes: Axes, points: list[Point]) -> bool:
    """Gives a loop to each group of an axis that shares a reduction, as channels may."""
    for part in (part for point in points for index in point for part in index.parts):
        counter = part.base.counter
        for axis in axes:
            if counter and counter in axis and not counter.extent % part.number:
                extents, at = (counter.extent // part.number, part.number), axis.index(counter)
                axis[at : at + 1] = [writer.counter("i", extent) for extent in extents]
                return True
    return False


def loops_for(extent: int) -> list[int]:
    """An axis too long for the CUDA rewrites is taken as rows, if it divides."""
    lengths = range(LONG_ROW, 1, -1) if extent > LONGEST_MERGED else ()
    row = next((n for n in lengths if not extent % n), 0)
    return [extent // row, row] if row else [extent]


def choose_loops(writer: Writer, tensor: Tensor) -> tuple[Axes, list[Counter]]:
    """Also gives those that go inside the reductions' loops, since none depends on them."""
    axes = [[writer.counter("i", n) for n in loops_for(extent)] for extent in tensor.shape]
    while split_axis(writer, axes, points := reductions_in(writer, tensor, axes)):
        pass
    used = set[Counter]().union(*(index.counters for point in points for index in point))
    inner = [at for axis in axes for at in axis if at not in used and at.extent > 1]
    row = math.prod(at.extent for at in inner)
    narrow = tensor.size // row < FEW_ROWS and row >= LONG_ROW
    return axes, [] if narrow or row == tensor.size else inner


def write_nest(writer: Writer, tensor: Tensor) -> None:
    def store(point: Point, values: list[str]) -> None:
        # A store at a constant would be moved out of its loop, and leave that one serial.
        alone = writer.scopes[0].block.counter if tensor.size == 1 else None
        place = alone.name if alone else flatten(point, tensor.shape)
        for home, value in zip(writer.homes[tensor], values, strict=True):
            writer.add(f"{home}[", place, f"] = {value};")

    if tensor.scan:
        tensor.scan(writer, store)
        return
    axes, inner = choose_loops(writer, tensor)
    outer = [counter for axis in axes for counter in axis if counter not in inner]
    with writer.nest(outer), writer.inside([Block(counter) for counter in inner]):
        store(point_of(axes), tensor.compute(writer, point_of(axes)))


def copy_of(tensor: Tensor) -> Tensor:
    return Tensor(
        tensor.shape, tensor.dtypes, lambda writer, at: writer.read_all(tensor, at), Cost.VIEW
    )


def count_terms(code: str) -> int:
    """Operands and operators, with one for a declaration."""
    return len(re.findall(r"const .*?=|[\w.]+|[-+*/%<>=!&|^?\[{]+", code))


class Function:
    """`inputs` and `outputs` are its parameters."""

    def __init__(self, inputs: Buffers, outputs: Buffers) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.copies = [copy_of(tensor) for _, tensor in outputs]

    def homes_for(self, stored: Sequence[Tensor]) -> dict[Tensor, list[str]]:
        """A result that is stored anyway goes straight to its buffer."""
        homes = {
            tensor: [f"scratch{i + 1}{'abc'[part]}" for part in range(len(tensor.dtypes))]
            for i, tensor in enumerate(stored)
        }
        for (name, tensor), copy in zip(self.outputs, self.copies, strict=True):
            whole, part = tensor.whole if tensor.whole and tensor not in homes else (tensor, 0)
            if whole in homes and homes[whole][part].startswith("scratch"):
                homes[whole][part] = name
            else:
                homes[copy] = [name]
        return homes

    def write(self, stored: Sequence[Tensor]) -> Writer:
        homes = self.homes_for(sorted(stored, key=lambda tensor: tensor.serial))
        writer = Writer(homes | {tensor: [name] for name, tensor in self.inputs})
        for tensor in homes:
            write_nest(writer, tensor)
        return writer

    def choose_stored(self) -> list[Tensor]:
        """One that was stored early may have no need of it once the later ones are."""
        stored: list[Tensor] = []
        while True:
            try:
                self.write(stored)
                break
            except Misplaced as misplaced:
                stored.append(misplaced.tensor)
            if len(stored) > 2 * MOST_NESTS:
                raise Unlowered(f"it needs more than {MOST_NESTS} nests of loops")
        for tensor in list(stored):
            with contextlib.suppress(Misplaced):
                self.write([other for other in stored if other is not tensor])
                stored.remove(tensor)
        return stored

    def body(self) -> list[str]:
        writer = self.write(self.choose_stored())
        if len(writer.nests) > MOST_NESTS:
            raise Unlowered(f"it needs more than {MOST_NESTS} nests of loops")
        scratch = [
            (name, C_TYPES[dtype], tensor.size)
            for tensor, names in writer.homes.items()
            for name, dtype in zip(names, tensor.dtypes, strict=True)
            if name.startswith("scratch")
        ]
        return [
            *(f"    {kind} *{name} = malloc({n} * sizeof({kind}));" for name, kind, n in scratch),
            *(line for nest in writer.nests for line in nest_text(nest)),
            *(f"    free({name});" for name, _, _ in scratch),
        ]

    def text(self, name: str) -> str:
        body = "\n".join(self.body())
        if count_terms(body) > MOST_TERMS:
            raise Unlowered("its loops would be too long")
        params = [f"const {C_TYPES[tensor.dtype]} *{at}" for at, tensor in self.inputs]
        params += [f"{C_TYPES[tensor.dtype]} *{at}" for at, tensor in self.outputs]
        includes = "".join(f"#include <{header}>\n" for header in INCLUDES)
        return f"{includes}\nstatic void {name}({', '.join(params)})\n{{\n{body}\n}}\n"
