"""Loads an annotated module and calls it on a contract's tensors."""

import ast
import contextlib
import ctypes
import enum
import functools
import hashlib
import importlib
import importlib.util
import numbers
import re
import sys
import sysconfig
import types
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

Json = dict[str, Any]

COMPILER_IS_OLD = torch.__version__ < "2.14"  # PyTorch compares these as versions
PLAIN_MODULE_STATE = frozenset([*vars(torch.nn.Module()), "_compiled_call_impl"])
PLAIN_VALUES = (type(None), numbers.Number, str, bytes, enum.Enum, torch.dtype)
CONTAINERS = (tuple, list, set, frozenset, dict)
WRAPPERS: dict[type, str] = {
    types.MethodType: "__func__",
    property: "fget",
    functools.partial: "func",
}
LONGEST_TEXT = 60
NEW_KEY = "the key does not cover that, so to tune anew, edit the module's code or docstring"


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


def items_of(container: Any) -> list[Any]:
    return list(container.items() if isinstance(container, dict) else container)


def contents_of(value: Any, depth: int = 8) -> Any:
    """Of a container that can change, a copy as a list. Anything else is itself."""
    if not depth or not isinstance(value, CONTAINERS):
        return value
    items = [contents_of(item, depth - 1) for item in items_of(value)]
    is_fixed = isinstance(value, tuple) and not any(type(item) is list for item in items)
    return value if is_fixed else items


def is_plain(contents: Any) -> bool:
    """torch.compile can watch it."""
    if type(contents) in (list, tuple):
        return all(map(is_plain, contents))
    exact = (type(None), bool, int, float, str, torch.dtype)  # it takes NumPy's floats for tensors
    return type(contents) in exact or isinstance(contents, enum.Enum)


def names_in(code: types.CodeType) -> Iterator[str]:
    """With its strings, which `getattr` may take."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)
        elif isinstance(constant, str):
            yield constant


def digest(text: str) -> str:
    return "#" + hashlib.sha256(text.encode()).hexdigest()[:16]


@functools.cache
def code_digest(path: Path) -> str:
    content = path.read_bytes()
    return digest(ast.unparse(ast.parse(content)) if path.suffix == ".py" else content.hex())


Binding = tuple[str, Any, str, Any]  # a label, what has the attribute, its name, and its contents


def first_changed(bindings: Sequence[Binding]) -> str:
    for label, holder, name, contents in bindings:
        now = getattr(holder, name, None)
        if now is not contents and not is_same(contents, contents_of(now)):
            return f"{label} is not what was tuned"
    return ""


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def first_changed_at(address: int) -> str:
    return first_changed(ctypes.cast(address, ctypes.py_object).value.objects)


class Surroundings:
    """What forward may read besides tensors, and a winner has built in: settings, globals, class
    attributes and the objects in those. They are found by the names in the code that forward
    reaches, which is not followed into installed packages."""

    def __init__(self, model: Any, source: types.ModuleType, snapshot: Json) -> None:
        paths = [file["path"] for file in snapshot["files"]]
        top = Path(source.__file__ or "").parents[paths[0].count("/")]
        self.keyed = {(top / path).resolve(): path for path in paths}
        self.names = {"forward", "__call__"}
        self.holders: list[tuple[str, Any]] = []
        parts = {id(part): part for part in model.modules()}
        self.seen: dict[int, Any] = dict(parts)  # kept, so that no id is used again
        self.found: dict[tuple[int, str], Binding] = {}
        self.texts = {"the default type": str(torch.get_default_dtype())}
        for path, part in model.named_modules():
            self.holders += [(f"self.{path}".rstrip("."), part)]
            self.visit(type(part), "")
        while self.bind_more():
            pass
        # Likeness compares an instance's settings with the twin's, but the two may share a list.
        watched = [
            at for at in self.found.values() if id(at[1]) not in parts or type(at[3]) is list
        ]
        self.plain = [at for at in watched if is_plain(at[3])]
        self.objects = [at for at in watched if not is_plain(at[3])]

    def own_file(self, value: Any) -> Path | None:
        """That which defines a module, function or class, unless it is an installed one."""
        name = value.__name__ if isinstance(value, types.ModuleType) else value.__module__
        if isinstance(value, types.FunctionType):  # a decorator's wrapper bears a false one
            name = value.__globals__.get("__name__")
        file = getattr(sys.modules.get(name), "__file__", None)
        if not file or name.split(".")[0] == "torch":
            return None
        path = Path(file).resolve()
        installed = {"site-packages", "dist-packages"} & set(path.parts)
        standard = path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
        return path if path in self.keyed or not (installed or standard) else None

    def visit(self, value: Any, label: str) -> None:
        if id(value) in self.seen or isinstance(value, (*PLAIN_VALUES, torch.Tensor)):
            return
        self.seen[id(value)] = value
        inner: list[Any] = []
        if isinstance(value, CONTAINERS):
            inner = items_of(value)
        elif isinstance(value, types.FunctionType):
            self.names.update(names_in(value.__code__) if self.own_file(value) else ())
            inner = [sys.modules.get(value.__module__), getattr(value, "__wrapped__", None)]
            for cell in (value.__closure__ or ()) if self.own_file(value) else ():
                with contextlib.suppress(ValueError):  # it is empty
                    inner.append(cell.cell_contents)
        elif isinstance(value, types.ModuleType):
            if path := self.own_file(value):
                self.holders.append(
                    (path.parent.name if hasattr(value, "__path__") else path.stem, value)
                )
        elif isinstance(value, type):
            if self.own_file(value) or issubclass(value, torch.nn.Module):
                self.holders.append((value.__name__, value))
                inner = [base for base in value.__mro__ if self.own_file(base)]
        else:
            inner = [type(value), getattr(value, WRAPPERS.get(type(value), "__class__"))]
            inner.append(getattr(value, "__dict__", {}).get("__wrapped__"))
            inner += value.children() if isinstance(value, torch.nn.Module) else []
            self.holders += [(label, value)] if hasattr(value, "__dict__") else []
        for i, item in enumerate(inner):
            self.visit(item, f"{label}[{i}]")

    def attributes_to_bind(self, holder: Any) -> list[str]:
        if isinstance(holder, torch.nn.Module):  # installed code may read any setting
            own = self.own_file(type(holder).forward)
            return [name for name in settings_of(holder) if name in self.names or not own]
        if not isinstance(holder, type):
            return [name for name in self.names.intersection(vars(holder)) if name[:2] != "__"]
        own_bases = [base for base in holder.__mro__ if self.own_file(base)]
        names = {name for base in own_bases for name in vars(base) if name[:2] != "__"}
        return [at for at in (names | {"forward"}) & self.names if hasattr(holder, at)]

    def bind_more(self) -> bool:
        before = len(self.found)
        for owner, holder in self.holders:  # which grows
            for name in sorted(self.attributes_to_bind(holder)):
                if (id(holder), name) not in self.found:
                    label, value = f"{owner}.{name}", getattr(holder, name, None)
                    self.found[id(holder), name] = label, holder, name, contents_of(value)
                    self.note(label, value)
                    self.visit(value, label)
        return len(self.found) > before

    def text_of(self, value: Any, depth: int = 8) -> str:
        """The same in any process, in any folder and for any device."""
        if isinstance(value, str):
            return "a place" if re.fullmatch(r"cpu|cuda(:\d+)?|/.+", value) else ascii(value)
        if isinstance(value, PLAIN_VALUES):
            return ascii(str(value))[1:-1]
        if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
            return self.text_of(value.tolist())
        if depth and isinstance(value, CONTAINERS):
            texts = [self.text_of(item, depth - 1) for item in items_of(value)]
            return f"[{', '.join(sorted(texts) if isinstance(value, set | frozenset) else texts)}]"
        if isinstance(value, types.ModuleType | types.FunctionType | type):
            if path := self.own_file(value):
                name = "" if isinstance(value, types.ModuleType) else f"{value.__name__} of "
                return name + (self.keyed.get(path) or f"{path.name} {code_digest(path)}")
        elif not isinstance(value, types.BuiltinFunctionType):
            return type(value).__name__
        return str(value.__name__)

    def note(self, label: str, value: Any) -> None:
        while label in self.texts:
            label += "'"
        text = self.text_of(value)
        self.texts[label] = text if len(text) <= LONGEST_TEXT else digest(text)

    def departure_from(self, contract: Json) -> str:
        """The first thing that was otherwise when the contract was read, or an empty string."""
        for label, was in contract.get("values", {}).items():
            if (now := self.texts.get(label, was)) != was:
                return f"{label} is {now}, and was {was} when kforge read the module"
        return ""

    def follow_subclass(self, subclass: type) -> None:
        for bindings in (self.plain, self.objects):
            bindings += [
                (label, subclass, name, contents_of(getattr(subclass, name)))
                for label, holder, name, _ in bindings
                if holder is subclass.__base__
            ]

    def difference(self) -> str:
        """The first change since this was made, or an empty string. torch.compile cannot compare
        all kinds of object, so those are compared once, as the module is compiled."""
        if torch.compiler.is_compiling():
            return first_changed(self.plain) or str(first_changed_at(id(self)))
        return first_changed(self.plain) or first_changed(self.objects)
