"""The table of the operators that have loops of their own. All others are decomposed into these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kforge_fusion import Shape, Tensor


@dataclass
class Call:
    """One use of an operator, with the shape and type of its first result."""

    name: str
    arguments: dict[str, Any]  # all of its schema's, in order
    shape: Shape
    dtype: str

    def __getitem__(self, name: str) -> Any:
        """None where this overload has no such argument."""
        return self.arguments.get(name)

    @property
    def values(self) -> list[Any]:
        return list(self.arguments.values())

    @property
    def input(self) -> Tensor:
        first: Tensor = self.values[0]
        return first

    def axis(self, name: str = "dim") -> int:
        return int(self[name]) % max(len(self.input.shape), 1)

    def axes(self) -> list[int]:
        """All of them, if none is named."""
        rank, given = len(self.input.shape), self.arguments.get("dim", self["dims"])
        given = [given] if isinstance(given, int) else given or range(rank)
        return sorted({axis % rank for axis in given}) if rank else []


Rule = Callable[[Call], Tensor | Sequence[Tensor]]
RULES: dict[str, Rule] = {}


def rule(names: str) -> Callable[[Rule], Rule]:
    """A name stands for all overloads, unless another rule has one in full: `max.other`."""

    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function

    return register
