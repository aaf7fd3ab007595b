"""Makes the drop-in replacements that the files kf_NAME.py define."""

import ast
import ctypes
import functools
import os
import sys
import threading
import tokenize
import types
import urllib.parse
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import kforge_module as shared
import torch
from kforge_module import Json
from kforge_values import NEW_KEY, Surroundings

FORMAT = 1  # of the facts that kf_NAME.py passes
LIBRARY = "libkforge_torch.so"
UNSERVED = 801  # cudaErrorNotSupported: no winner was tested for the call
TRACING = os.environ.get("KFORGE_TRACE", "0") not in ("", "0")
OPERATORS = torch.library.Library("kforge", "FRAGMENT")


@functools.cache
def load_library(path: Path) -> ctypes.CDLL:
    if not path.exists():
        raise ImportError(f"{path} is missing; run 'kforge --lib'")
    return ctypes.CDLL(str(path))


def has_code(path: Path, escaped: str) -> bool:
    try:
        with tokenize.open(path) as file:
            tuned = urllib.parse.unquote(escaped, file.encoding.removesuffix("-sig"))
            return ast.dump(ast.parse(file.read())) == ast.dump(ast.parse(tuned))
    except (OSError, SyntaxError, ValueError):
        return False


def changed_file(top: Path, files: Sequence[Json]) -> str:
    """The first whose code is no longer what was tuned, or an empty string."""
    for file in files:
        path = top / file["path"]
        if not has_code(path, file["code"]):
            return str(path)
    return ""


def construct_twin(source: types.ModuleType, class_name: str) -> Any:
    """The instance that was tuned. It needs no weights, and leaves the random numbers alone."""
    with torch.random.fork_rng(devices=[]):
        try:
            with torch.device("meta"):
                return shared.construct(source, class_name)
        except (RuntimeError, NotImplementedError):
            return shared.construct(source, class_name)


class Operator:
    """torch.ops.kforge.NAME, which takes the contract's inputs and returns its results."""

    def __init__(self, out: Path, facts: Json, twin: Any) -> None:
        name, contract = facts["name"], facts["contract"]
        self.name, self.contract, self.twin = name, contract, twin
        self.inputs, self.outputs = (
            [(at["name"], tuple(at["shape"]), shared.dtype_of(at)) for at in buffers]
            for buffers in (shared.buffers_of(contract, role) for role in ("in", "out"))
        )
        self.twin_lock = threading.Lock()
        self.functions = {at: self.find(out / LIBRARY, facts["key"], at) for at in facts["devices"]}
        formals = ", ".join(f"Tensor a{i}" for i in range(len(self.inputs)))
        OPERATORS.define(f"{name}({formals}) -> ({', '.join(['Tensor'] * len(self.outputs))})")
        OPERATORS.impl(name, self.run, "CompositeExplicitAutograd")
        torch.library.register_fake(f"kforge::{name}", self.run_on_sizes, lib=OPERATORS)

    def find(self, library: Path, key: str, device: str) -> Any:
        """Under a name that holds the key, so a library of other sizes cannot be called."""
        function = getattr(load_library(library), f"kforge_{key}_{device}", None)
        if not function:
            raise ImportError(f"{library} is out of date; run 'kforge --lib'")
        count = len(self.inputs) + len(self.outputs) + (device == "cuda")
        function.argtypes = [ctypes.c_void_p] * count
        return function

    def misfit(self, tensors: Sequence[Any]) -> str:
        for tensor, (name, shape, dtype) in zip(tensors, self.inputs, strict=True):
            if tensor.layout != torch.strided or tensor.is_nested or not tensor.is_contiguous():
                return f"{name} is not contiguous"
            if tensor.shape != shape or tensor.dtype != dtype:
                return f"{name} is not {dtype} {shape}"
            if tensor.device != tensors[0].device:
                return f"{name} is on another device"
        return "" if tensors[0].device.type in self.functions else "this device has no winner"

    def allocate(self, device: Any) -> list[Any]:
        return [torch.empty(shape, dtype=dtype, device=device) for _, shape, dtype in self.outputs]

    def run_on_sizes(self, *tensors: Any) -> Any:
        results = self.allocate(tensors[0].device)
        return tuple(results) if len(results) > 1 else results[0]

    def launch(self, tensors: Sequence[Any]) -> int:
        device = tensors[0].device
        addresses = [tensor.data_ptr() for tensor in tensors]
        if device.type == "cpu":
            return int(self.functions["cpu"](*addresses))
        with torch.cuda.device(device):
            return int(self.functions["cuda"](*addresses, torch.cuda.current_stream().cuda_stream))

    def run_original(self, tensors: Sequence[Any]) -> list[Any]:
        state = shared.state_of(self.contract, tensors)
        arguments = tuple(shared.arguments_of(self.contract, tensors))
        with self.twin_lock, torch.no_grad():
            result = torch.func.functional_call(self.twin, state, arguments, tie_weights=False)
        return [at.clone(memory_format=torch.contiguous_format) for at in shared.as_list(result)]

    def run(self, *tensors: Any) -> Any:
        """Addresses and the processor's kind are known only now, so this can fall back too."""
        results = self.allocate(tensors[0].device)
        status = UNSERVED if self.misfit(tensors) else self.launch([*tensors, *results])
        if status == UNSERVED:
            results = self.run_original(tensors)
        elif status:
            raise RuntimeError(f"kf_{self.name} failed with CUDA error {status}")
        return tuple(results) if len(results) > 1 else results[0]


def objection_to_mode(tensors: Sequence[Any]) -> str:
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
        return "gradients are needed"
    if torch.autograd.forward_ad._current_level >= 0:
        return "forward derivatives are needed"
    return "autocast is on" if torch.is_autocast_enabled(tensors[0].device.type) else ""


def follow(module: Any, path: Sequence[str]) -> Any:
    for name in path:
        module = getattr(module, name)
    return module


def ties_of(module: Any) -> list[tuple[list[str], list[str]]]:
    """Pairs of paths that lead to one submodule, whose tensors a winner is given only once."""
    firsts = {id(part): path for path, part in module.named_modules()}
    return [
        (firsts[id(part)].split("."), path.split("."))
        for path, part in module.named_modules(remove_duplicate=False)
        if firsts[id(part)] != path
    ]


def unread_tensors(module: Any, read: Sequence[list[str]]) -> list[tuple[list[str], Any, Any]]:
    """Their paths, sizes and types, which forward may use without reading an element."""
    return [
        (path, tuple(tensor.shape), tensor.dtype)
        for prefix, part in module.named_modules()
        for name, tensor in (vars(part) | part._parameters | part._buffers).items()
        if isinstance(tensor, torch.Tensor)
        and (path := f"{prefix}.{name}".lstrip(".").split(".")) not in read
    ]


class Router:
    """Decides whether a call is the one that was tuned."""

    def __init__(self, operator: Operator, around: Surroundings) -> None:
        contract = operator.contract
        self.operator, self.around = operator, around
        self.call = getattr(torch.ops.kforge, operator.name).default
        self.likeness = shared.Likeness(operator.twin)
        self.returns = contract["returns"]
        self.count = len(contract["arguments"])
        self.constants = {
            i: ast.literal_eval(at["constant"])
            for i, at in enumerate(contract["arguments"])
            if "constant" in at
        }
        self.paths = [at["state"].split(".") for at in contract["buffers"] if "state" in at]
        self.unread = unread_tensors(operator.twin, self.paths)
        self.default_dtype = torch.get_default_dtype()
        self.ties = ties_of(operator.twin)

    def admit(self, module: Any, args: Sequence[Any], kwargs: Json) -> tuple[list[Any], str]:
        """The operator's tensors, or else the objection."""
        if kwargs or len(args) != self.count:
            return [], "the arguments are not those of get_inputs(), by position"
        for i, value in self.constants.items():
            if not shared.is_same(value, args[i]):
                return [], f"argument {i + 1} is not what was tuned"
        if torch.get_default_dtype() != self.default_dtype:
            return [], "the default type is not what was tuned"
        if found := self.likeness.difference(module) or self.around.difference():
            return [], found
        if any(follow(module, first) is not follow(module, other) for first, other in self.ties):
            return [], "parts that were one module when it was tuned are separate"
        for path, shape, dtype in self.unread:
            at = follow(module, path)
            if not isinstance(at, torch.Tensor) or at.shape != shape or at.dtype != dtype:
                return [], f"self.{'.'.join(path)} is not {dtype} {shape}"
        tensors = [value for i, value in enumerate(args) if i not in self.constants]
        tensors += [follow(module, path) for path in self.paths]
        if any(type(tensor) not in (torch.Tensor, torch.nn.Parameter) for tensor in tensors):
            return [], "an input is no plain tensor"
        return tensors, self.operator.misfit(tensors) or objection_to_mode(tensors)


def replace(home: str, file: str, facts: Json) -> Any:
    """A subclass of the original, for the module `home`. With two projects on the path, its `file`
    need not be beside this one."""
    if facts["format"] != FORMAT:
        raise ImportError(f"{file} and {__file__} are from different releases; run 'kforge --lib'")
    out = Path(file).resolve().parent
    name, snapshot, folder = facts["name"], facts["snapshot"], (out / facts["top"]).resolve()
    sys.path += [at for sub in snapshot["search"] if (at := str(folder / sub)) not in sys.path]
    source = shared.load(snapshot["module"], folder / snapshot["files"][0]["path"])
    original = getattr(source, snapshot["class"])
    members = {"__module__": home, "__doc__": original.__doc__}
    if changed := changed_file(folder, snapshot["files"]):
        warnings.warn(f"{changed} has changed, so {name} is not tuned; run kforge", stacklevel=2)
        return type(original.__name__, (original,), members)

    twin = construct_twin(source, snapshot["class"])
    around = Surroundings(twin, source, snapshot)
    if found := around.departure_from(facts["contract"]):
        warnings.warn(f"{name} is not tuned: {found}; {NEW_KEY}", stacklevel=2)
        return type(original.__name__, (original,), members)

    router = Router(Operator(out, facts, twin), around)

    def forward(self: Any, *args: Any, **kwargs: Any) -> Any:
        tensors, objection = router.admit(self, args, kwargs)
        if type(self) is not replacement:  # it may have replaced a method that forward calls
            objection = "the module is of a subclass"
        if objection:
            if TRACING and not torch.compiler.is_compiling():
                print(f"kforge: {name}: original: {objection}", file=sys.stderr)
            return original.forward(self, *args, **kwargs)
        result = router.call(*tensors)
        if router.returns == "tensor":
            return result
        return shared.as_list(result) if router.returns == "list" else tuple(shared.as_list(result))

    replacement = type(original.__name__, (original,), members | {"forward": forward})
    around.follow_subclass(replacement)
    return replacement
