"""Finds the values that a module's forward may read, and notices when one changes."""

import ast
import contextlib
import ctypes
import enum
import functools
import hashlib
import numbers
import re
import sys
import sysconfig
import types
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from kforge_module import Json, is_same, settings_of

PLAIN_VALUES = (type(None), numbers.Number, str, bytes, enum.Enum, torch.dtype)
CONTAINERS = (tuple, list, set, frozenset, dict)
WRAPPERS: dict[type, str] = {
    types.MethodType: "__func__",
    property: "fget",
    functools.partial: "func",
}
LONGEST_TEXT = 60
LONGEST_STRING = 16  # a longer one may be a secret, and contracts go into shared caches
NEW_KEY = "the key does not cover that, so to tune anew, edit the module's code or docstring"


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
            if re.fullmatch(r"cpu|cuda(:\d+)?|/.+", value):
                return "a place"
            return ascii(value) if len(value) <= LONGEST_STRING else digest(ascii(value))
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
