"""Lowers a module to one function in plain C, for the rewrites.

forward runs once more on tensors without contents, with its changes in place made into copies.
An operator that has no rule is replaced by PyTorch's own decomposition of it.
"""

from collections.abc import Sequence
from typing import Any

import kforge_module as shared
import kforge_windows  # noqa: F401 (it fills the table of rules, with the files that it imports)
import torch
from kforge_code import C_TYPES, Unlowered, literal
from kforge_fusion import Cost, Tensor, Writer, tensor_of
from kforge_index import Point, flatten
from kforge_module import Json, tensors_in
from kforge_pointwise import COMPARISONS, FORMULAS, cast
from kforge_rules import RULES, Call
from kforge_schedule import Function
from kforge_views import reshape
from torch._decomp import decomposition_table
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

FUNCTION, INPUT_PREFIX = "forward", "in_"  # as in kforge/rewrite/lowered.c
MOST_OPERATORS = 600
LONGEST_TABLE = 32
SAME_IN_PRIMS = {*FORMULAS, *COMPARISONS, "add", "sub", "div", "pow", "where", "clone"}


class Unknown(Exception):
    """Names an operator that has no rule, and then those that its decomposition led to."""


def group_norm(x: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    """PyTorch's own scales before it subtracts the mean, which loses digits."""
    batch, channels, _, groups, epsilon = settings
    grouped = x.reshape(batch, groups, channels // groups, *x.shape[2:])
    variance, mean = torch.var_mean(grouped, [*range(2, grouped.dim())], correction=0, keepdim=True)
    scale, each = torch.rsqrt(variance + epsilon), [channels] + [1] * (x.dim() - 2)
    y = ((grouped - mean) * scale).reshape(x.shape)
    y = y if weight is None else y * weight.reshape(each)
    return y if bias is None else y + bias.reshape(each), mean, scale


DECOMPOSITIONS = decomposition_table | {torch.ops.aten.native_group_norm.default: group_norm}


def dtype_of(tensor: Any) -> str:
    dtype = str(tensor.dtype).removeprefix("torch.")
    if dtype not in C_TYPES:
        raise Unlowered(f"plain C has no {dtype}")
    return dtype


def name_of(op: Any) -> str:
    return str(op._schema.name).removeprefix("aten::").replace("::", ".")


def table_of(real: Any) -> Tensor:
    """Of torch.tensor(...) inside forward."""
    dtype, shape = dtype_of(real), tuple(real.shape)
    if real.numel() > LONGEST_TABLE:
        raise Unlowered(f"forward holds a table of more than {LONGEST_TABLE} numbers")
    with unset_fake_temporarily():
        values = [literal(value, dtype) for value in real.flatten().tolist()]

    def element(writer: Writer, point: Point) -> str:
        if len(values) == 1:
            return values[0]
        at = writer.let("int32", flatten(point, shape))
        choices = (f"{at} == {i} ? {value} : " for i, value in enumerate(values[:-1]))
        return writer.let(dtype, *choices, values[-1])

    return tensor_of(shape, dtype, element, Cost.CHEAP)


def input_of(fake: Any) -> Tensor:
    def element(*_: Any) -> str:
        raise AssertionError("an input is always in memory")

    return tensor_of(fake.shape, dtype_of(fake), element, Cost.VIEW)


class Lowerer(TorchDispatchMode):
    def __init__(self, inputs: Sequence[Any]) -> None:
        super().__init__()
        self.known = {id(fake): (fake, input_of(fake)) for fake in inputs}  # kept for their ids
        self.operators = 0

    def tensor(self, fake: Any) -> Tensor:
        return self.known[id(fake)][1]

    def by_rule(self, name: str, op: Any, args: Any, kwargs: Json, first: Any) -> Sequence[Tensor]:
        arguments = {
            formal.name: args[i] if i < len(args) else kwargs.get(formal.name, formal.default_value)
            for i, formal in enumerate(op._schema.arguments)
        }
        arguments = tree_map_only(torch.Tensor, self.tensor, arguments)
        made = RULES[name](Call(name, arguments, tuple(first.shape), dtype_of(first)))
        return [made] if isinstance(made, Tensor) else made

    def by_decomposition(self, op: Any, args: Any, kwargs: Json) -> Sequence[Tensor]:
        try:
            with self:
                made = DECOMPOSITIONS.get(op, op.decompose)(*args, **kwargs)
        except Unknown as inner:
            raise Unknown(name_of(op), *inner.args) from None
        if made is NotImplemented:
            raise Unknown(name_of(op))
        return [self.tensor(fake) for fake in tensors_in(made)]

    def copying_form(self, op: Any, target: Any) -> Any:
        """PyTorch's own code still works in place. That is harmless on a tensor without views."""
        name, memory = name_of(op), StorageWeakRef(target.untyped_storage())
        others = (fake for fake, _ in self.known.values() if fake is not target)
        found = getattr(getattr(torch.ops.aten, name[:-1], None), op._overloadname, None)
        alone = all(StorageWeakRef(fake.untyped_storage()) != memory for fake in others)
        if not (name.endswith("_") and found and alone) or torch.Tag.inplace_view in op.tags:
            raise Unknown(name)
        return found

    def lower(self, op: Any, args: Any, kwargs: Json, first: Any) -> Sequence[Tensor]:
        self.operators += 1
        if self.operators > MOST_OPERATORS:
            raise Unlowered(f"it has more than {MOST_OPERATORS} operators")
        if op._schema.is_mutable:
            op = self.copying_form(op, args[0])
        if name_of(op) in ("lift_fresh", "lift_fresh_copy"):
            known = id(args[0]) in self.known
            return [self.tensor(args[0]) if known else table_of(args[0])]
        twin = name_of(op).removeprefix("prims.")
        stem = twin if twin in SAME_IN_PRIMS else name_of(op)
        for name in (f"{stem}.{op._overloadname}", stem):
            if name in RULES:
                return self.by_rule(name, op, args, kwargs, first)
        return self.by_decomposition(op, args, kwargs)

    def __torch_dispatch__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        """The operator itself gives the results' sizes and types, whatever stands in for it."""
        result = op(*args, **(kwargs or {}))
        if fakes := tensors_in(result):
            for fake, made in zip(
                fakes, self.lower(op, args, kwargs or {}, fakes[0]), strict=False
            ):
                if made.size == fake.numel():
                    self.known[id(fake)] = fake, reshape(cast(made, dtype_of(fake)), fake.shape)
        return result


def function_text(model: Any, contract: Json, inputs: Sequence[Any]) -> str:
    def forward(*tensors: Any) -> Any:
        arguments = tuple(shared.arguments_of(contract, tensors))
        return torch.func.functional_call(model, shared.state_of(contract, tensors), arguments)

    with Lowerer(inputs) as lowerer:
        results = shared.as_list(torch.func.functionalize(forward)(*inputs))
    given = zip(shared.buffers_of(contract, "in"), inputs, strict=True)
    wanted = zip(shared.buffers_of(contract, "out"), results, strict=True)
    return Function(
        [(INPUT_PREFIX + buffer["name"], lowerer.tensor(fake)) for buffer, fake in given],
        [(buffer["name"], lowerer.tensor(fake)) for buffer, fake in wanted],
    ).text(FUNCTION)


def lower(model: Any, contract: Json, inputs: Sequence[Any], mode: Any) -> Json:
    """`inputs` are the contract's, of the fake mode. A module that cannot be lowered can still be
    tuned, so nothing that goes wrong here is an error."""
    try:
        with mode:
            return {"lowered": function_text(model, contract, inputs)}
    except Unknown as error:
        cause = f", which needs {error.args[-1]}" if len(error.args) > 1 else ""
        return {"unlowered": f"kforge has no loops for the operator {error.args[0]}{cause}"}
    except Unlowered as error:
        return {"unlowered": str(error)}
    except RecursionError:
        return {"unlowered": "its chain of operators is too long"}
    except Exception as error:
        return {"unlowered": f"lowering it raised {type(error).__name__}: {error}"}
