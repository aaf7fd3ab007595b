"""Reads a contract off a module, by running it on tensors that have sizes and no contents.

The contract's form is described in kforge/pytorch/contract.h.
"""

import ast
import contextlib
import inspect
import operator
import re
import types
from collections.abc import Callable
from typing import Any

import kforge_module as shared
import torch
from kforge_module import Json, Refusal, tensors_in
from kforge_values import Surroundings
from torch._subclasses import fake_tensor
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode

DTYPES = "float32 float64 float16 bfloat16 bool int8 uint8 int16 int32 int64"
RESERVED = """
    alignas alignof and asm auto bitand bitor bool break case catch char class compl concept const
    constexpr continue decltype default delete do double else enum errno explicit export extern
    false float for friend goto if inline int linux long mutable namespace new noexcept not nullptr
    operator or private protected public register requires restrict return short signed sizeof
    static struct switch template this throw true try typedef typeid typename typeof union unix
    unsigned using virtual void volatile while xor complex size_t stderr stdin stdout stream"""
VARIANCES = [0, 100]
KEEP_VALUES = ("aten::detach", "aten::view", "aten::clone", "aten::_to_copy")
LONGEST_TRACE = 400
READS_VALUES = (fake_tensor.DataDependentOutputException, fake_tensor.DynamicOutputShapeException)


def draws_numbers(op: Any) -> bool:
    """Attention and the like bear the same tag, for a dropout that eval mode turns off."""
    optional = any(re.search("dropout|train", formal.name) for formal in op._schema.arguments)
    return torch.Tag.nondeterministic_seeded in op.tags and not optional


class Draws(TorchDispatchMode):
    """Notes the bounds of the tensors that randint makes, which a small sample would not show."""

    def __init__(self) -> None:
        super().__init__()
        self.made: list[tuple[Any, list[int]]] = []

    def __torch_dispatch__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs or {}))
        if op._schema.is_mutable:
            self.made.clear()
        elif op._schema.name == "aten::randint":
            low, high = args[:2] if isinstance(args[1], int) else (0, args[0])
            self.made.append((result, [low, high - 1]))
        elif op._schema.name in KEEP_VALUES and (bounds := self.bounds(args[0])):
            self.made.append((result, bounds))
        return result

    def bounds(self, tensor: Any) -> list[int] | None:
        return next((bounds for made, bounds in self.made if made is tensor), None)


class Tracer(TorchDispatchMode):
    """Writes each operator down with all its arguments, since defaults are in no source."""

    def __init__(self, named: dict[str, Any]) -> None:
        super().__init__()
        self.names = {id(tensor): name for name, tensor in named.items()}
        self.made: list[Any] = []  # kept, so that no id is used again
        self.read: set[int] = set()
        self.lines: list[str] = []

    def text(self, value: Any) -> str:
        if isinstance(value, torch.Tensor):
            self.read.add(id(value))
            if id(value) not in self.names:
                raise Refusal(
                    "forward reads a tensor that is no input, parameter or buffer, so a winner "
                    "would not be given it; use register_buffer"
                )
            return self.names[id(value)]
        if isinstance(value, tuple | list):
            return f"[{', '.join(map(self.text, value))}]"
        return "device" if isinstance(value, torch.device) else repr(value)

    def call_text(self, op: Any, args: Any, kwargs: Json) -> str:
        if op._schema.name == "aten::lift_fresh":  # torch.tensor(...) inside forward
            return "constant()"
        texts = []
        for i, formal in enumerate(op._schema.arguments):
            value = args[i] if i < len(args) else kwargs.get(formal.name, formal.default_value)
            if isinstance(value, torch.Tensor):
                texts.append(self.text(value))
            elif value is not None:
                texts.append(f"{formal.name}={self.text(value)}")
        return f"{op._schema.name.removeprefix('aten::')}({', '.join(texts)})"

    def __torch_dispatch__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        call = self.call_text(op, args, kwargs or {})
        if draws_numbers(op):
            raise Refusal(f"this draws random numbers ({op._schema.name}); pass them as an input")
        try:
            result = op(*args, **(kwargs or {}))
        except READS_VALUES:
            raise Refusal(
                f"sizes or control flow depend on a tensor's values here ({op._schema.name}); "
                "annotate a part of the module in which they do not"
            ) from None
        for tensor in tensors_in(result):
            self.names.setdefault(id(tensor), f"t{len(self.made)}")
            self.made.append(tensor)
        if made := [self.names[id(tensor)] for tensor in tensors_in(result)]:
            self.lines.append(f"{', '.join(made)} = {call}")
        return result

    def trace(self) -> str:
        """A long one still names every kind of operator, since the rules take clues from those."""
        lines, rest = self.lines[:LONGEST_TRACE], self.lines[LONGEST_TRACE:]
        kinds = sorted({kind for line in rest for kind in re.findall(r"= (\w+)\(", line)})
        if rest:
            lines.append(f"... and more, with {', '.join(kind + '()' for kind in kinds)}")
        return "\n".join(lines)


class Buffers:
    """The contract's buffers, under names that C, C++ and CUDA accept."""

    def __init__(self) -> None:
        self.described: list[Json] = []
        self.tensors: dict[str, Any] = {}

    def add(self, name: str, role: str, tensor: Any, **more: Any) -> None:
        name = "_".join(re.findall("[a-z0-9]+", name.lower())) or "x"
        name = "layer_" + name if name[0].isdigit() else name
        while name in self.tensors or name in RESERVED.split() or re.fullmatch(r"t\d+", name):
            name += "_"
        dtype = str(tensor.dtype).removeprefix("torch.")
        self.tensors[name] = tensor
        self.described.append(
            {"name": name, "role": role, "dtype": dtype, "shape": list(tensor.shape), **more}
        )

    def check(self) -> None:
        for buffer in self.described:
            name, tensor = buffer["name"], self.tensors[buffer["name"]]
            if buffer["dtype"] not in DTYPES.split() or tensor.layout != torch.strided:
                raise Refusal(f"'{name}' is {buffer['dtype']}; kforge takes dense {DTYPES}")
            if not tensor.numel():
                raise Refusal(f"'{name}' has no elements")


def sample_inputs(get_inputs: Callable[[], Any], mode: Any) -> tuple[list[Any], Draws]:
    """Real tensors can take gigabytes, so they are made only for a function that needs them."""
    with contextlib.suppress(Exception), mode, Draws() as draws:  # a fault of its own comes again
        return list(get_inputs()), draws
    with Draws() as draws:
        return list(get_inputs()), draws


def stand_in(tensor: Any, mode: Any) -> Any:
    with mode:
        return torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")


def range_of(tensor: Any, bounds: Any) -> Json:
    if tensor.dtype == torch.bool:
        return {"range": [0, 1]}
    return {"range": bounds} if bounds and not tensor.is_floating_point() else {}


def constant_text(name: str, value: Any) -> str:
    try:
        if shared.is_same(ast.literal_eval(repr(value)), value):
            return repr(value)
    except (ValueError, SyntaxError):
        pass
    raise Refusal(f"the input '{name}' is neither a tensor nor a literal, such as a number")


def add_inputs(buffers: Buffers, model: Any, source: types.ModuleType, mode: Any) -> list[Json]:
    inputs, draws = sample_inputs(source.get_inputs, mode)
    formals = inspect.signature(model.forward).parameters.values()
    names = [at.name for at in formals if at.kind in (at.POSITIONAL_ONLY, at.POSITIONAL_OR_KEYWORD)]
    arguments = []
    for i, value in enumerate(inputs):
        name = names[i] if i < len(names) else f"input_{i}"
        if isinstance(value, torch.Tensor):
            buffers.add(name, "in", stand_in(value, mode), **range_of(value, draws.bounds(value)))
            arguments.append({"buffer": buffers.described[-1]["name"]})
        else:
            arguments.append({"constant": constant_text(name, value)})
    return arguments


def add_state(buffers: Buffers, model: Any, mode: Any) -> None:
    """Parameters, then buffers. In the model, each gives way to its stand-in."""
    for kind in ("_parameters", "_buffers"):
        for prefix, module in model.named_modules():
            table = getattr(module, kind)
            for name, real in table.items():
                if real is None:
                    continue
                path = f"{prefix}.{name}".lstrip(".")
                more = {"range": VARIANCES} if name == "running_var" else range_of(real, None)
                table[name] = stand_in(real, mode)
                buffers.add(path, "in", table[name], state=path, **more)


def hide_loose_tensors(model: Any, mode: Any) -> None:
    """`tolist` and `numpy` would read a real one without an operator, unseen by the tracer."""
    for module in model.modules():
        for name, value in vars(module).items():
            if isinstance(value, torch.Tensor):
                vars(module)[name] = stand_in(value, mode)


def add_results(buffers: Buffers, result: Any, tracer: Tracer) -> str:
    results = shared.as_list(result)
    kind = "tensor" if isinstance(result, torch.Tensor) else type(result).__name__
    flat = results and all(isinstance(value, torch.Tensor) for value in results)
    if kind not in ("tensor", "tuple", "list") or not flat:
        raise Refusal("forward must return a tensor, or a plain tuple or list of tensors")
    for i, tensor in enumerate(results):
        buffers.add("out" if len(results) == 1 else f"out_{i}", "out", tensor)
        tracer.lines.append(f"{buffers.described[-1]['name']} = {tracer.text(tensor)}")
    return kind


def overlap(tensors: list[Any]) -> bool:
    """Of views of one piece of memory. The parts that `chunk` gives may interleave, and do not."""
    taken = torch.zeros(tensors[0].untyped_storage().nbytes(), dtype=torch.bool, device="cpu")
    for tensor in tensors:
        size = tensor.element_size()
        strides = [stride * size for stride in tensor.stride()]
        own = taken.as_strided([*tensor.shape, size], [*strides, 1], tensor.storage_offset() * size)
        if own.any():
            return True
        own.fill_(True)
    return False


def check_no_aliases(buffers: Buffers) -> None:
    """A winner's results have memory of their own, so a later change would not reach the other."""
    sharers: dict[Any, list[str]] = {}
    for name in (buffer["name"] for buffer in buffers.described):
        memory = StorageWeakRef(buffers.tensors[name].untyped_storage())
        sharers.setdefault(memory, []).append(name)
    for names in sharers.values():
        if len(names) > 1 and overlap([buffers.tensors[name] for name in names]):
            raise Refusal(
                f"{' and '.join(map(repr, names))} share memory, which a winner's results cannot; "
                "return a clone()"
            )


def spelling_of(buffer: Json) -> str:
    extents = "".join(f"[{extent}]" for extent in buffer["shape"] or [1])
    return f"{buffer['name']}{extents}"


def apply_ranges(described: list[Json], ranges: list[Json]) -> None:
    inputs = {buffer["name"]: buffer for buffer in described if buffer["role"] == "in"}
    for given in ranges:
        buffer = inputs.get(given["name"])
        if not buffer:
            raise Refusal(f"'{given['name']}' is none of its inputs: {', '.join(inputs)}")
        if given["shape"] != (buffer["shape"] or [1]):
            raise Refusal(f"the module has {spelling_of(buffer)}; write those extents")
        buffer["range"] = given["range"]
    for buffer in inputs.values():
        if "range" not in buffer and "float" not in buffer["dtype"]:
            raise Refusal(
                f"the integers in '{buffer['name']}' need bounds, and one sample would not show "
                f"them; add the line 'in {spelling_of(buffer)} range LO..HI'"
            )


def holdings_of(model: Any, buffers: Buffers) -> dict[str, Any]:
    """The attributes, private ones too, and each tensor's memory, which `.data =` replaces."""
    held = {f"{name}.data": tensor.untyped_storage() for name, tensor in buffers.tensors.items()}
    for path, part in model.named_modules(prefix="self"):
        held |= {f"{path}.{name}": value for name, value in vars(part).items()}
    return held


def check_no_assignments(before: dict[str, Any], after: dict[str, Any]) -> None:
    for name, value in after.items():
        if name not in before or not shared.is_same(before[name], value):
            raise Refusal(f"forward assigns to {name}; return the new value instead")


def check_no_effects(model: Any, twin: Any, buffers: Buffers, around: Surroundings) -> None:
    """A winner only gives results, so whatever else forward did would be lost."""
    for buffer in buffers.described:
        name, tensor = buffer["name"], buffers.tensors[buffer["name"]]
        if tensor._version:
            raise Refusal(f"forward changes '{name}' in place; let it work on a copy")
        if "state" in buffer and operator.attrgetter(buffer["state"])(model) is not tensor:
            raise Refusal(f"forward replaces self.{buffer['state']}; return the new value instead")
    if found := shared.Likeness(twin).difference(model) or around.difference():
        raise Refusal(f"forward changes the module, which a winner could not do: {found}")


def construct_pair(source: types.ModuleType, class_name: str) -> tuple[Any, Any]:
    kind = getattr(source, class_name, None)
    if not isinstance(kind, type) or not issubclass(kind, torch.nn.Module):
        raise Refusal(f"'{class_name}' is no torch.nn.Module")
    if not callable(getattr(source, "get_inputs", None)):
        raise Refusal("this file needs a function get_inputs() that returns forward's arguments")
    model, twin = shared.construct(source, class_name), shared.construct(source, class_name)
    if model._forward_hooks or model._forward_pre_hooks:
        raise Refusal("the module has a hook; do its work in forward")
    if found := shared.Likeness(twin).difference(model):
        raise Refusal(
            f"a second instance from get_init_inputs() could not take the first's winner: {found}"
        )
    return model, twin


def lowering_of(model: Any, contract: Json, buffers: Buffers, mode: Any) -> Json:
    """That leans on private parts of PyTorch, which another release may have moved."""
    try:
        from kforge_lower import lower
    except (ImportError, AttributeError) as error:
        return {"unlowered": f"PyTorch {torch.__version__} does not allow it: {error}"}
    inputs = [buffers.tensors[buffer["name"]] for buffer in shared.buffers_of(contract, "in")]
    return lower(model, contract, inputs, mode)


def describe(source: types.ModuleType, snapshot: Json) -> Json:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    mode = fake_tensor.FakeTensorMode()
    model, twin = construct_pair(source, snapshot["class"])
    around = Surroundings(twin, source, snapshot)
    buffers = Buffers()
    contract: Json = {"format": 1, "arguments": add_inputs(buffers, model, source, mode)}
    add_state(buffers, model, mode)
    hide_loose_tensors(model, mode)

    tracer, held = Tracer(buffers.tensors), holdings_of(model, buffers)
    with mode, tracer:
        result = model(*shared.arguments_of(contract, list(buffers.tensors.values())))
    check_no_effects(model, twin, buffers, around)
    check_no_assignments(held, holdings_of(model, buffers))
    contract["returns"] = add_results(buffers, result, tracer)
    buffers.described = [
        buffer
        for buffer in buffers.described
        if "state" not in buffer or id(buffers.tensors[buffer["name"]]) in tracer.read
    ]
    buffers.check()
    check_no_aliases(buffers)
    apply_ranges(buffers.described, snapshot["ranges"])
    contract["buffers"], contract["values"] = buffers.described, around.texts
    described = {"contract": contract, "trace": tracer.trace()}
    return described | lowering_of(model, contract, buffers, mode)
