"""Index arithmetic: sums of counters, and of their quotients and remainders by constants."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

INT_LIMIT = 2**31


@dataclass(eq=False)
class Counter:
    """An integer variable of the C code, from 0 to just before `extent`."""

    name: str
    extent: int


@dataclass(frozen=True)
class Part:
    """`base / number` or `base % number`. The base is never negative, so C's operators do."""

    base: "Index"
    sign: str
    number: int

    @property
    def extent(self) -> int:
        return self.base.high // self.number + 1 if self.sign == "/" else self.number

    @property
    def name(self) -> str:
        base = self.base.counter.name if self.base.counter else f"({self.base})"
        return f"{base} {self.sign} {self.number}"


Atom = Counter | Part


@dataclass(frozen=True)
class Index:
    terms: tuple[tuple[Atom, int], ...] = ()  # with their factors, the largest first
    constant: int = 0

    @property
    def low(self) -> int:
        return self.constant + sum(min(by, 0) * (atom.extent - 1) for atom, by in self.terms)

    @property
    def high(self) -> int:
        return self.constant + sum(max(by, 0) * (atom.extent - 1) for atom, by in self.terms)

    @property
    def counter(self) -> Counter | None:
        """The one that is all of it."""
        if len(self.terms) != 1 or self.constant:
            return None
        atom, by = self.terms[0]
        return atom if by == 1 and isinstance(atom, Counter) else None

    @property
    def parts(self) -> list[Part]:
        return [atom for atom, _ in self.terms if isinstance(atom, Part)]

    @property
    def counters(self) -> set[Counter]:
        own = {atom for atom, _ in self.terms if isinstance(atom, Counter)}
        return own.union(*(part.base.counters for part in self.parts))

    def factor(self, atom: Atom) -> int:
        return dict(self.terms).get(atom, 0)

    def __add__(self, other: "Index | int") -> "Index":
        if isinstance(other, int):
            return Index(self.terms, self.constant + other)
        return combine(self.terms + other.terms, self.constant + other.constant)

    def __sub__(self, other: "Index | int") -> "Index":
        return self + other * -1

    def __mul__(self, number: int) -> "Index":
        return combine(((atom, by * number) for atom, by in self.terms), self.constant * number)

    def __floordiv__(self, number: int) -> "Index":
        return self.divide(number)[0]

    def __mod__(self, number: int) -> "Index":
        return self.divide(number)[1]

    def separate(self, number: int) -> tuple["Index", "Index"]:
        """A multiple of the number, divided by it, and a rest that is never negative."""
        rest = combine((term for term in self.terms if term[1] % number), self.constant)
        whole = ((atom, by // number) for atom, by in self.terms if not by % number)
        carry = rest.low // number
        return combine(whole, carry), rest - carry * number

    def divide(self, number: int) -> tuple["Index", "Index"]:
        whole, rest = self.separate(number)
        if rest.high < number:
            return whole, rest
        for _, by in rest.terms:  # (4 * i + j) / 8 is i / 2, if j is below 4
            unit = math.gcd(by, number)
            units, below = rest.separate(unit)
            if unit > 1 and below.high < unit:
                quotient, remainder = units.divide(number // unit)
                return whole + quotient, remainder * unit + below
        return whole + index_of(Part(rest, "/", number)), index_of(Part(rest, "%", number))

    def __str__(self) -> str:
        reach = abs(self.constant) + sum(abs(by) * (atom.extent - 1) for atom, by in self.terms)
        text = ""
        for atom, by in self.terms:
            name = atom.name if isinstance(atom, Counter) or by == 1 else f"({atom.name})"
            if reach >= INT_LIMIT and (not text or abs(by) > 1):
                name = f"(long long){name}"
            text += f" {'-' if by < 0 else '+'} {name}" + (f" * {abs(by)}" if abs(by) > 1 else "")
        if self.constant or not text:
            text += f" {'-' if self.constant < 0 else '+'} {abs(self.constant)}"
        return text[3:] if text[1] == "+" else "-" + text[3:]


Point = tuple[Index, ...]
ZERO = Index()


def combine(terms: Iterable[tuple[Atom, int]], constant: int) -> Index:
    factors: dict[Atom, int] = {}
    for atom, by in terms:
        factors[atom] = factors.get(atom, 0) + by
    for atom, by in factors.items():  # x / n * n + x % n is x
        if isinstance(atom, Part) and atom.sign == "%" and by:
            quotient = Part(atom.base, "/", atom.number)
            if factors.get(quotient) == by * atom.number:
                others = (term for term in factors.items() if term[0] not in (atom, quotient))
                return combine(others, constant) + atom.base * by
    kept = (term for term in factors.items() if term[1] and term[0].extent > 1)
    return Index(tuple(sorted(kept, key=lambda term: (-abs(term[1]), term[0].name))), constant)


def index_of(atom: Atom) -> Index:
    return combine([(atom, 1)], 0)


def flatten(point: Sequence[Index], shape: Sequence[int]) -> Index:
    flat = ZERO
    for index, extent in zip(point, shape, strict=True):
        flat = flat * extent + index
    return flat


def unflatten(flat: Index, shape: Sequence[int]) -> Point:
    point = []
    for extent in reversed(shape[1:]):
        flat, index = flat.divide(extent)
        point.append(index)
    return (flat, *reversed(point)) if shape else ()


def reshape_point(point: Point, shape: Sequence[int], other: Sequence[int]) -> Point:
    """The same element in the other shape. Axes mix only where the two shapes force them to."""
    sizes = [[1, *itertools.accumulate(each, lambda a, b: a * b)] for each in (shape, other)]
    cuts = sorted(set(sizes[0]) & set(sizes[1]))
    result = [ZERO] * len(other)
    for start, end in itertools.pairwise(cuts):
        old, new = (slice(each.index(start), each.index(end)) for each in sizes)
        result[new] = unflatten(flatten(point[old], shape[old]), other[new])
    return tuple(ZERO if extent == 1 else at for at, extent in zip(result, other, strict=True))
