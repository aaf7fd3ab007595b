"""lowering_check.py HELPER_FOLDER DRAWN: lowers the cases and that many drawn modules, compiles
them and compares them with PyTorch. Prints a JSON object with each one's fault, or an empty string.
"""

import copy
import ctypes
import importlib
import json
import subprocess
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from lowering_cases import CASES
from lowering_draws import drawn_case

KINDS: dict[str, Callable[[Any], Any]] = {
    "ordinary": lambda x: x,
    "huge": lambda x: x * 1e5,
    "tiny": lambda x: x * 1e-9,
    "large mean": lambda x: x / 4 + 1000,
    "very negative": lambda x: x * 2 - 1000,
    "ties": lambda x: x.round(),
    "masked": lambda x: x.masked_fill(x < -1, -torch.inf),
}


class Wrapper(torch.nn.Module):
    def __init__(self, function: Any) -> None:
        super().__init__()
        self.inner = function

    def forward(self, *inputs: Any) -> Any:
        result = self.inner(*inputs)
        return [y.clone() for y in result] if isinstance(result, tuple | list) else result.clone()


def describe(model: Any, inputs: list[Any]) -> Any:
    source = types.SimpleNamespace(Model=Wrapper, get_inputs=lambda: inputs, __file__=__file__)
    source.get_init_inputs = lambda: [copy.deepcopy(model.inner)]
    ranges = [
        {"name": f"input_{i}", "shape": list(x.shape), "range": [int(x.min()), int(x.max())]}
        for i, x in enumerate(inputs)
        if not x.is_floating_point()
    ]
    files = [{"path": Path(__file__).name}]
    helper = importlib.import_module("kforge_describe")
    return helper.describe(source, {"class": "Model", "ranges": ranges, "files": files})


def compiled(name: str, text: str) -> Any:
    Path(f"{name}.c").write_text(text.replace("static void forward", "void forward"))
    flags = ["-std=c11", "-Wall", "-Werror", "-Wno-unknown-pragmas", "-Wno-unused", "-shared"]
    subprocess.run(["cc", *flags, "-fPIC", f"{name}.c", "-o", f"{name}.so", "-lm"], check=True)
    return ctypes.CDLL(f"./{name}.so").forward


def results_of(model: Any, inputs: list[Any]) -> list[Any]:
    result = model(*inputs)
    return result if isinstance(result, list) else [result]


def widened(model: Any, inputs: list[Any], wobble: float) -> list[Any]:
    """In doubles, with each input off by about `wobble`."""
    wide = [
        x.double() * (1 + wobble * torch.randn(x.shape).double()) if x.is_floating_point() else x
        for x in inputs
    ]
    return results_of(copy.deepcopy(model).double(), wide)


def is_right(got: Any, want: Any, exact: Any, moved: Any) -> bool:
    """As the judge has it: near PyTorch, or as near the exact result as the inputs allow."""
    if not want.is_floating_point():
        return bool(torch.equal(got, want))
    finite = want.isfinite()
    if not torch.allclose(got[~finite], want[~finite], equal_nan=True):
        return False
    limit = 1e-12 if want.dtype == torch.float64 and exact.equal(want) else 1e-5
    got, want, exact, moved = (x[finite].double() for x in (got, want, exact, moved))
    allowed = limit * want.norm()
    slack = 2 * (want - exact).norm() + 16 * (moved - exact).norm()
    return bool((got - want).norm() <= allowed or (got - exact).norm() <= allowed + slack)


def with_state(contract: Any, model: Any, inputs: list[Any]) -> list[Any]:
    state = model.state_dict()
    return inputs + [state[at["state"]] for at in contract["buffers"] if "state" in at]


def save_call(name: str, described: Any, model: Any, inputs: list[Any]) -> None:
    """For the tests of CUDA: what the helper gave, and the bytes of each buffer after a call."""
    Path(f"{name}.json").write_text(json.dumps(described))
    tensors = with_state(described["contract"], model, inputs) + results_of(model, inputs)
    with open(f"{name}.bin", "wb") as file:
        for tensor in map(torch.Tensor.contiguous, tensors):
            file.write(ctypes.string_at(tensor.data_ptr(), tensor.nbytes))


def fault_on(function: Any, contract: Any, model: Any, inputs: list[Any]) -> str:
    tensors, wanted = with_state(contract, model, inputs), results_of(model, inputs)
    outputs = [torch.full(want.shape, 77).to(want.dtype) for want in wanted]
    function(*(ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors + outputs))
    rounding = 1e-16 if inputs[0].dtype == torch.float64 else 6e-8
    others = (wanted, widened(model, inputs, 0), widened(model, inputs, rounding))
    wrong = [i for i, each in enumerate(zip(outputs, *others, strict=True)) if not is_right(*each)]
    return f"the results {wrong} are wrong" if wrong else ""


def check(name: str) -> str:
    case = drawn_case(int(name)) if name.isdigit() else CASES[name]
    model = Wrapper(case[0]).eval()
    samples = [torch.empty(at) if isinstance(at, tuple) else at for at in case[1:]]
    described = describe(model, samples)
    if "unlowered" in described:
        return str(described["unlowered"])
    function = compiled(name, described["lowered"])
    for path, tensor in model.state_dict().items():
        tensor.copy_(torch.randn(tensor.shape) ** (2 if path.endswith("_var") else 1))
    for kind, shape in KINDS.items():
        inputs = [shape(torch.randn_like(x)) if x.is_floating_point() else x for x in samples]
        if kind == "ordinary":
            save_call(name, described, model, inputs)
        if fault := fault_on(function, described["contract"], model, inputs):
            return f"{fault} on {kind} values"
    return ""


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    torch.set_num_threads(1)
    names = [*CASES, *map(str, range(int(sys.argv[2])))]
    print(json.dumps({name: check(name) for name in names}))
