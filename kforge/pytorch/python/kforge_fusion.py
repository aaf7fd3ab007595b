"""Tensors as rules for one element, and the writer that puts those rules into a nest of loops.

An element is worked out where it is first needed, in the outermost loop that its indices allow.
So operators fuse by themselves, and a row's statistics stand before the loop over the row.
"""

import contextlib
import enum
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from kforge_code import C_TYPES, Block, Line, Unlowered, counter_type
from kforge_index import ZERO, Counter, Index, Point, flatten, index_of

MOST_STEPS = 20000  # elements that one function may ask for, views included
MOST_REPEATS = 4  # of costly arithmetic, before it is stored
WORTH_A_NEST = 1 << 16  # repeats
BUSY_ROUNDS = 8192  # of the parallel loops; with fewer, one reduction should not hold another

Shape = tuple[int, ...]
Test = tuple[Index, int]  # that the index is from 0 to just before the number


class Cost(enum.Enum):
    VIEW = enum.auto()
    CHEAP = enum.auto()
    COSTLY = enum.auto()  # a division, or a function of the C library
    LOOP = enum.auto()
    SCAN = enum.auto()  # each element needs the one before, so it is always stored


@dataclass(eq=False)
class Tensor:
    """`compute` writes what one element takes, and gives an operand for each of `dtypes`. There
    are several where one loop has several results."""

    shape: Shape
    dtypes: tuple[str, ...]
    compute: Callable[["Writer", Point], list[str]]
    cost: Cost
    whole: tuple["Tensor", int] | None = None  # the tensor of which this is one result
    scan: Callable[["Writer", Callable[[Point, list[str]], None]], None] | None = None
    serial: int = field(default_factory=itertools.count().__next__)

    @property
    def dtype(self) -> str:
        return self.dtypes[0]

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def tensor_of(
    shape: Sequence[int], dtype: str, element: Callable[["Writer", Point], str], cost: Cost
) -> Tensor:
    return Tensor(tuple(shape), (dtype,), lambda writer, point: [element(writer, point)], cost)


def results_of(whole: Tensor) -> list[Tensor]:
    def one(i: int) -> Tensor:
        def compute(writer: Writer, point: Point) -> list[str]:
            return [writer.read_all(whole, point)[i]]

        return Tensor(whole.shape, (whole.dtypes[i],), compute, Cost.VIEW, (whole, i))

    return [one(i) for i in range(len(whole.dtypes))]


class Misplaced(Exception):
    """The tensor should be stored by loops of its own, and the function written again."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor


@dataclass
class Scope:
    block: Block
    rounds: int  # how often its body runs in all
    counters: set[Counter]
    known: dict[tuple[Tensor, Point], list[str]] = field(default_factory=dict)


def open_tests(tests: Sequence[Test]) -> list[Line]:
    """Those comparisons that can fail."""
    lines: list[Line] = []
    for index, end in tests:
        moving = index - index.constant
        if index.low < 0:
            lines.append((moving, f" >= {-index.constant}"))
        if index.high >= end:
            lines.append((moving, f" < {end - index.constant}"))
    return lines


class Writer:
    """`homes` names the buffers of the tensors that are in memory."""

    def __init__(self, homes: dict[Tensor, list[str]]) -> None:
        self.homes = homes
        self.scopes: list[Scope] = []
        self.nests: list[Block] = []
        self.numbers: dict[str, int] = {}
        self.runs: dict[Tensor, int] = {}  # how many of its elements are worked out
        self.path: list[tuple[Tensor, bool]] = []  # under way, and whether in a bad place
        self.steps = 0

    def name(self, stem: str) -> str:
        self.numbers[stem] = self.numbers.get(stem, 0) + 1
        return f"{stem}{self.numbers[stem]}"

    def counter(self, stem: str, extent: int) -> Counter:
        return Counter(self.name(stem), extent)

    def add(self, *line: str | Index) -> None:
        self.scopes[-1].block.body.append(line)

    def let(self, dtype: str, *value: str | Index) -> str:
        name = self.name("t")
        self.add(f"const {C_TYPES[dtype]} {name} = ", *value, ";")
        return name

    def variable(self, stem: str, dtype: str, first: str) -> str:
        name = self.name(stem)
        self.add(f"{C_TYPES[dtype]} {name} = {first};")
        return name

    def index(self, value: str, extent: int) -> Index:
        """Of a value that is promised to lie within the extent."""
        counter = self.counter("at", extent)
        self.add(f"const {counter_type(extent)} {counter.name} = {value};")
        self.scopes[-1].counters.add(counter)
        return index_of(counter)

    @contextlib.contextmanager
    def nest(self, counters: Sequence[Counter]) -> Iterator[None]:
        """Parallel loops, with nothing between them. Even one round gets a loop, for a GPU."""
        loops = [Block(at, parallel=True) for at in counters if at.extent > 1]
        loops = loops or [Block(self.counter("i", 1), parallel=True)]
        for outer, inner in itertools.pairwise(loops):
            outer.body.append(inner)
        self.scopes = [Scope(loops[-1], math.prod(at.extent for at in counters), set(counters))]
        yield
        self.nests.append(loops[0])

    @contextlib.contextmanager
    def inside(self, blocks: Sequence[Block]) -> Iterator[None]:
        """A block joins its parent last, after whatever was moved out of it."""
        for block in blocks:
            rounds = self.scopes[-1].rounds * (block.counter.extent if block.counter else 1)
            self.scopes.append(Scope(block, rounds, {block.counter} if block.counter else set()))
        yield
        for block in reversed(blocks):
            self.scopes.pop()
            self.scopes[-1].block.body.append(block)

    @contextlib.contextmanager
    def loops(self, extents: Sequence[int]) -> Iterator[Point]:
        if not all(extents):
            raise Unlowered("it reduces a tensor that has no elements")
        counters = [self.counter("k", extent) if extent > 1 else None for extent in extents]
        with self.inside([Block(counter) for counter in counters if counter]):
            yield tuple(index_of(counter) if counter else ZERO for counter in counters)

    def guard(self, tests: Sequence[Test]) -> contextlib.AbstractContextManager[None]:
        test = tuple(piece for line in open_tests(tests) for piece in (" && ", *line))[1:]
        return self.inside([Block(test=test)] if test else [])

    def depth_for(self, tensor: Tensor, point: Point) -> int:
        """An element that may not exist stays behind the tests that are around it."""
        if open_tests(list(zip(point, tensor.shape, strict=True))):
            return len(self.scopes)
        used = set[Counter]().union(*(index.counters for index in point))
        return max((i + 1 for i, at in enumerate(self.scopes) if at.counters & used), default=1)

    def read(self, tensor: Tensor, point: Sequence[Index]) -> str:
        return self.read_all(tensor, point)[0]

    def read_all(self, tensor: Tensor, indices: Sequence[Index]) -> list[str]:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise Unlowered("its loops would be too long")
        point, scopes = tuple(indices), self.scopes
        for scope in scopes:
            if (tensor, point) in scope.known:
                return scope.known[tensor, point]
        self.scopes = scopes[: self.depth_for(tensor, point)]
        values = self.load(tensor, point) if tensor in self.homes else self.compute(tensor, point)
        self.scopes[-1].known[tensor, point] = values
        self.scopes = scopes
        return values

    def load(self, tensor: Tensor, point: Point) -> list[str]:
        homes = zip(tensor.dtypes, self.homes[tensor], strict=True)
        return [
            self.let(kind, f"{home}[", flatten(point, tensor.shape), "]") for kind, home in homes
        ]

    def compute(self, tensor: Tensor, point: Point) -> list[str]:
        runs = self.runs[tensor] = self.runs.get(tensor, 0) + self.scopes[-1].rounds
        starved = self.scopes[0].rounds < min(BUSY_ROUNDS, self.scopes[-1].rounds)
        bad = runs > tensor.size or starved
        self.path.append((tensor, bad))
        if tensor.cost is Cost.SCAN:
            raise Misplaced(tensor)
        if (tensor.cost is Cost.LOOP and bad) or (
            tensor.cost is Cost.COSTLY and runs > MOST_REPEATS * tensor.size + WORTH_A_NEST
        ):
            raise Misplaced(self.best_to_store(tensor))
        values = tensor.compute(self, point)
        self.path.pop()
        return values

    def best_to_store(self, tensor: Tensor) -> Tensor:
        """What follows it is stored in its place, as far as that takes no more room."""
        fit = (at for at, bad in self.path if bad and at.cost is not Cost.VIEW)
        return next((at for at in fit if at.size <= tensor.size), tensor)
