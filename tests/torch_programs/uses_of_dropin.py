"""Uses the drop-in of test_module_dropin.py in many ways, and prints who answered each call.

Its planted winner adds MARK to the right result, which is how a call shows that it took it.
"""

import copy
import importlib
import json
import pickle
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import torch

MARK = 100
SOURCE = importlib.import_module("nets.gate")
Original = SOURCE.Gate
Tuned = importlib.import_module("kf_shop_gate").Gate


class Subclass(Tuned):  # type: ignore[misc, valid-type]
    pass


def author(got: Any, want: Any) -> str:
    assert type(got) is tuple and got[1].shape == want[1].shape
    for name, mark in (("winner", MARK), ("original", 0)):
        if all(torch.allclose(a - mark, b, atol=1e-4) for a, b in zip(got, want, strict=True)):
            return name
    return "nobody"


def use(
    call: Callable[[Any, Any], Any] = lambda model, x: model(x, 0.5),
    change: Callable[[Any], Any] = lambda model: None,
    wrap: Callable[[Any], Any] = lambda model: model,
    kind: Any = Tuned,
    slope: float = 0.25,
) -> str:
    original, tuned = Original(slope).eval(), kind(slope).eval()
    tuned.load_state_dict(original.state_dict())
    for model in (original, tuned):
        torch.manual_seed(1)
        change(model)
    x = torch.randn(4, 4)
    return author(call(wrap(tuned), x), call(original, x))


def misaligned(x: Any) -> Any:
    return torch.empty(x.numel() + 1)[1:].view_as(x).copy_(x)


def with_gradients(model: Any, x: Any) -> Any:
    with torch.enable_grad():
        results = model(x, 0.5)
        results[1].backward()
    assert model.mix.weight.grad.any()
    return results


def under_autocast(model: Any, x: Any) -> Any:
    with torch.autocast("cpu"):
        return tuple(result.float() for result in model(x, 0.5))


def under_global_hook(model: Any, x: Any) -> Any:
    def hook(module: Any, _: Any, y: Any) -> Any:
        return y + 1 if module is model.curve else y

    with torch.nn.modules.module.register_module_forward_hook(hook):
        return model(x, 0.5)


def under_other_default_type(model: Any, x: Any) -> Any:
    torch.set_default_dtype(torch.float64)
    results = model(x, 0.5)
    torch.set_default_dtype(torch.float32)
    return results


def compiled(model: Any) -> Any:
    torch.compiler.reset()
    return torch.compile(model, fullgraph=True, backend="aot_eager")


def compiled_then_changed() -> str:
    """The compiled graph must not outlive what it assumed."""
    original, tuned = Original(0.25).eval(), Tuned(0.25).eval()
    tuned.load_state_dict(original.state_dict())
    x, graph = torch.randn(4, 4), compiled(tuned)
    graph(x, 0.5)
    tuned.curve.negative_slope = original.curve.negative_slope = 0.75
    return author(graph(x, 0.5), original(x, 0.5))


def while_patched(change: Any, wrap: Callable[[Any], Any] = lambda model: model) -> str:
    """The change comes after a first call."""
    tuned, x = Tuned(0.25).eval(), torch.randn(4, 4)
    call = wrap(tuned)
    call(x, 0.5)
    with change:
        return author(call(x, 0.5), Original.forward(tuned, x, 0.5))


def as_operator(model: Any, x: Any) -> Any:
    if type(model) is Original:
        return model(x, 0.5)
    tensors = (x, model.mix.weight.detach())
    checks = ("test_schema", "test_faketensor")
    torch.library.opcheck(torch.ops.kforge.shop_gate.default, tensors, test_utils=checks)
    return torch.ops.kforge.shop_gate(*tensors)


def on_meta() -> str:
    results = Tuned(0.25).eval().to("meta")(torch.empty(4, 4, device="meta"), 0.5)
    return "original" if results[0].is_meta else "nobody"


def main() -> None:
    torch.set_grad_enabled(False)
    answers = {
        "plain": use(),
        "changed weights": use(change=lambda model: model.mix.weight.mul_(2)),
        "copied": use(wrap=copy.deepcopy),
        "pickled": use(wrap=lambda model: pickle.loads(pickle.dumps(model))),
        "equal partial": use(change=lambda m: setattr(m, "cut", SOURCE.cut_at(1))),
        "compiled": use(wrap=compiled),
        "operator": use(as_operator),
        "other size": use(lambda model, x: model(x[:2], 0.5)),
        "other layout": use(lambda model, x: model(x.T, 0.5)),
        "other type": use(lambda model, x: model(x.double(), 0.5), lambda model: model.double()),
        "other device": on_meta(),
        "other constant": use(lambda model, x: model(x, 0.75)),
        "keywords": use(lambda model, x: model(x, scale=0.5)),
        "misaligned": use(lambda model, x: model(misaligned(x), 0.5)),
        "gradients": use(with_gradients),
        "autocast": use(under_autocast),
        "training": use(change=lambda model: model.train()),
        "other setting": use(slope=0.5),
        "shadowed attribute": use(change=lambda model: setattr(model, "offset", 1)),
        "other part": use(change=lambda model: setattr(model, "curve", torch.nn.Tanh().eval())),
        "untied": use(change=lambda m: setattr(m, "again", torch.nn.Linear(4, 4, False).eval())),
        "hook": use(change=lambda m: m.curve.register_forward_hook(lambda _, __, y: y + 1)),
        "global hook": use(under_global_hook),
        "shadowed private one": use(change=lambda model: setattr(model, "_lift", 1)),
        "size of an unread buffer": use(change=lambda m: setattr(m, "heads", torch.ones(2))),
        "other default type": use(under_other_default_type),
        "global": while_patched(patch.object(SOURCE, "GAIN", 2.0)),
        "shared dictionary": while_patched(patch.dict(SOURCE.OPTIONS, shift=1)),
        "shared object": while_patched(patch.object(SOURCE.STYLE, "slant", 1)),
        "behind a decorator": while_patched(patch.object(SOURCE.Style, "tilt", 1)),
        "class attribute": while_patched(patch.object(Original, "offset", 1)),
        "the drop-in's class": while_patched(patch.object(Tuned, "offset", 1)),
        "function": while_patched(patch("outside.bend", torch.neg)),
        "a part's forward": while_patched(patch.object(torch.nn.LeakyReLU, "forward", torch.neg)),
        "other partial": use(change=lambda m: setattr(m, "cut", SOURCE.cut_at(2))),
        "subclass": use(kind=Subclass),
        "compiled, other size": use(lambda model, x: model(x[:2], 0.5), wrap=compiled),
        "compiled, shadowed": use(change=lambda model: setattr(model, "offset", 1), wrap=compiled),
        "compiled, global": while_patched(patch.object(SOURCE, "GAIN", 2.0), compiled),
        "compiled, dictionary": while_patched(patch.dict(SOURCE.OPTIONS, shift=1), compiled),
        "compiled, then changed": compiled_then_changed(),
    }
    print(json.dumps(answers))


if __name__ == "__main__":
    main()
