"""Loads an annotated module and calls it on a contract's tensors."""

import ast
import ctypes
import functools
import importlib
import importlib.util
import sys
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

Json = dict[str, Any]

COMPILER_IS_OLD = torch.__version__ < "2.14"  # PyTorch compares these as versions
PLAIN_MODULE_STATE = frozenset([*vars(torch.nn.Module()), "_compiled_call_impl"])


class Refusal(Exception):
    """The module works, but kforge cannot take it."""


def is_found_at(name: str, path: Path) -> bool:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    return bool(spec and spec.origin and Path(spec.origin).resolve() == path.resolve())


def load(name: str, path: Path) -> types.ModuleType:
    """By its own name if that leads to the file, so that a program has one copy of its classes."""
    if is_found_at(name, path):
        return importlib.import_module(name)
    alias = "kforge_original_" + "".join(c if c.isalnum() else "_" for c in str(path))
    if alias not in sys.modules:
        spec = importlib.util.spec_from_file_location(alias, path)
        assert spec and spec.loader
        sys.modules[alias] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[alias])
    return sys.modules[alias]


def construct(source: types.ModuleType, class_name: str) -> Any:
    """The instance that is tuned."""
    model = getattr(source, class_name)(*getattr(source, "get_init_inputs", list)())
    model.eval()
    return model


def buffers_of(contract: Json, role: str) -> list[Json]:
    return [buffer for buffer in contract["buffers"] if buffer["role"] == role]


def dtype_of(buffer: Json) -> Any:
    return getattr(torch, buffer["dtype"])


def arguments_of(contract: Json, tensors: Sequence[Any]) -> list[Any]:
    """What forward takes. `tensors` are the contract's inputs, which begin with forward's own."""
    given = iter(tensors)
    return [
        ast.literal_eval(argument["constant"]) if "constant" in argument else next(given)
        for argument in contract["arguments"]
    ]


def state_of(contract: Json, tensors: Sequence[Any]) -> dict[str, Any]:
    inputs = zip(buffers_of(contract, "in"), tensors, strict=True)
    return {buffer["state"]: tensor for buffer, tensor in inputs if "state" in buffer}


def as_list(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def tensors_in(value: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def settings_of(module: Any) -> dict[str, Any]:
    """Its own attributes that may decide what it computes, such as a stride or an epsilon."""
    return {
        name: value
        for name, value in vars(module).items()
        if name not in PLAIN_MODULE_STATE and not isinstance(value, torch.Tensor)
    }


def is_same(a: Any, b: Any, depth: int = 8) -> bool:
    """Also for what each instance makes anew: lambdas, and objects that only hold values."""
    if a is b:
        return True
    if type(a) is not type(b) or not depth or isinstance(a, torch.Tensor):
        return False
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(is_same(x, b[i], depth - 1) for i, x in enumerate(a))
    if isinstance(a, dict):
        return is_same(list(a.items()), list(b.items()), depth)
    if isinstance(a, types.FunctionType):
        cells = [[cell.cell_contents for cell in f.__closure__ or ()] for f in (a, b)]
        return a.__code__ is b.__code__ and is_same(
            (a.__defaults__, a.__kwdefaults__, cells[0]),
            (b.__defaults__, b.__kwdefaults__, cells[1]),
            depth - 1,
        )
    if isinstance(a, functools.partial):
        return is_same((a.func, a.args, a.keywords), (b.func, b.args, b.keywords), depth - 1)
    if (a == b) is True:
        return True
    kind: Any = type(a)
    holds_values = kind.__eq__ is object.__eq__ and bool(getattr(a, "__dict__", None))
    return holds_values and is_same(vars(a), vars(b), depth - 1)


def telling_attributes(module: Any) -> list[str]:
    """Tools add private ones to any module, so those count only if they hide one of its class."""
    added = [name for name in vars(module) if name not in PLAIN_MODULE_STATE]
    kind = type(module)
    return sorted([name for name in added if name[0] != "_" or hasattr(kind, name)])


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def telling_attributes_at(address: int) -> tuple[str, ...]:
    return tuple(telling_attributes(ctypes.cast(address, ctypes.py_object).value))


def attributes_of(module: Any) -> list[str]:
    """An older torch.compile cannot list them, and hands only numbers to code that it runs as it
    is. That code then runs once, as the module is compiled."""
    if COMPILER_IS_OLD and torch.compiler.is_compiling():
        return list(telling_attributes_at(id(module)))
    return telling_attributes(module)


def has_hook(module: Any) -> bool:
    everywhere = torch.nn.modules.module
    if everywhere._global_forward_hooks or everywhere._global_forward_pre_hooks:
        return True
    return bool(module._forward_hooks or module._forward_pre_hooks)


class Likeness:
    """All of an instance but the values of its tensors, to hold other instances against."""

    def __init__(self, module: Any) -> None:
        self.kind = type(module)
        self.settings = list(settings_of(module).items())
        self.attributes = attributes_of(module)
        self.present = self.tensors_of(module)
        self.children = {
            name: None if child is None else Likeness(child)
            for name, child in module._modules.items()
        }

    @staticmethod
    def tensors_of(module: Any) -> list[str]:
        tables = (module._parameters, module._buffers)
        return [name for table in tables for name, tensor in table.items() if tensor is not None]

    def difference(self, module: Any, path: str = "self") -> str:
        """The first one, or an empty string. The class of `module` itself is not compared."""
        if module.training:
            return f"{path} is in training mode"
        for name, value in self.settings:
            if not is_same(value, getattr(module, name, None)):
                return f"{path}.{name} is not what was tuned"
        if attributes_of(module) != self.attributes:
            return f"{path} has other attributes than were tuned"
        if self.tensors_of(module) != self.present or list(module._modules) != list(self.children):
            return f"{path} has other parts than were tuned"
        for name, likeness in self.children.items():
            child, place = module._modules[name], f"{path}.{name}"
            if likeness is None and child is None:
                continue
            if likeness is None or type(child) is not likeness.kind:
                return f"{place} is of another class than was tuned"
            if has_hook(child):
                return f"{place} has a hook"
            if found := likeness.difference(child, place):
                return found
        return ""
