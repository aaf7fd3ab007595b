"""problem_timing.py KF_NAME.py DEVICE PRECISION BACKEND

Times one drop-in beside its original, eager and compiled, and prints JSON for problems.py. Errors
are against the original in FP64, on the problem's own inputs, and owe nothing to kforge's judge.
"""

import contextlib
import copy
import functools
import importlib
import inspect
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import timing
import torch

LIMITS = {torch.float64: 1e-12, torch.float32: 1e-5, torch.float16: 2e-3, torch.bfloat16: 1e-2}
TF32_LIMIT = 2e-3
CPU_SAMPLES = 15


def cpu_seconds(call: Callable[[], object]) -> float:
    """The median by the host's clock, with warm caches."""
    times = []
    for _ in range(CPU_SAMPLES + 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def tensors_of(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def relative_error(got: Any, want: Any) -> float:
    """Where `want` is not finite, `got` must be the same."""
    finite = want.isfinite()
    if not (finite | (got == want) | (got.isnan() & want.isnan())).all():
        return math.inf
    error = float((got.double() - want.double()).masked_fill_(~finite, 0).norm())
    norm = float(want.double().masked_fill(~finite, 0).norm())
    return math.inf if math.isnan(error) or (error and not norm) else error and error / norm


def truth_of(model: Any, inputs: list[Any]) -> list[Any]:
    wide = [x.double() if torch.is_tensor(x) and x.is_floating_point() else x for x in inputs]
    try:
        return tensors_of(copy.deepcopy(model).double()(*wide))
    except RuntimeError as error:  # it names a type of its own, or the copies do not fit
        print(f"errors are against eager, since FP64 fails: {error!r:.200}", file=sys.stderr)
        return tensors_of(model(*inputs))


def takes_winner(tuned: Any, inputs: list[Any]) -> bool:
    """Every fallback ends in the original's forward. A patch on that would itself cause one."""
    original: Any = type(tuned).__base__
    ran = set()
    sys.setprofile(lambda frame, _event, _argument: ran.add(frame.f_code))
    try:
        tuned(*inputs)
    finally:
        sys.setprofile(None)
    return inspect.unwrap(original.forward).__code__ not in ran


def allow_tf32(allowed: bool) -> None:
    torch.set_float32_matmul_precision("high" if allowed else "highest")
    torch.backends.cudnn.allow_tf32 = allowed


def compile_then(original: Any, inputs: list[Any], backend: str, wait: Callable[[], object]) -> Any:
    """Others may use the device during the compiling. `wait` is called before anything runs."""

    def compile_graph(graph: Any, examples: Any) -> Any:
        compiled = torch._dynamo.lookup_backend(backend)(graph, examples)
        wait()
        return compiled

    try:
        compiled = torch.compile(original, backend=compile_graph)
        compiled(*inputs)
    except Exception as error:  # which is no reason to lose the row
        print(f"torch.compile fails: {error!r:.200}", file=sys.stderr)
        compiled = None
    wait()
    return compiled


def measure(models: dict[str, Any], inputs: list[Any], device: str, tf32: bool) -> dict[str, Any]:
    truth = truth_of(models["eager"], inputs)
    allow_tf32(tf32 and device == "cuda")
    seconds = timing.seconds if device == "cuda" else cpu_seconds

    def figures(model: Any) -> tuple[float, float]:
        error = max(map(relative_error, tensors_of(model(*inputs)), truth))
        return seconds(lambda: model(*inputs)), error

    if not takes_winner(models["ours"], inputs):
        models = models | {"ours": None}
    limits = [LIMITS.get(result.dtype, 0) for result in tensors_of(models["eager"](*inputs))]
    name = torch.cuda.get_device_name() if device == "cuda" else "CPU"
    return {
        "machine": f"{name}, PyTorch {torch.__version__}",
        "limit": max(*limits, TF32_LIMIT * tf32),
        "sides": {side: figures(model) for side, model in models.items() if model is not None},
    }


def compare(replacement: Any, device: str, tf32: bool, backend: str) -> dict[str, Any]:
    source = sys.modules[replacement.__base__.__module__]
    settings: list[object] = getattr(source, "get_init_inputs", list)()
    original = replacement.__base__(*settings).to(device).eval()
    tuned = replacement(*settings).to(device).eval()
    tuned.load_state_dict(original.state_dict())
    with timing.turn(device), torch.device(device):
        inputs = [x.to(device) if torch.is_tensor(x) else x for x in source.get_inputs()]
        torch.cuda.empty_cache()

    with contextlib.ExitStack() as stack:
        wait = functools.cache(lambda: stack.enter_context(timing.turn(device)))
        allow_tf32(tf32 and device == "cuda")
        compiled = compile_then(original, inputs, backend, wait)
        stack.callback(torch.cuda.empty_cache)
        allow_tf32(False)
        models = {"eager": original, "ours": tuned, "compiled": compiled}
        return measure(models, inputs, device, tf32)


def main() -> None:
    dropin, device, precision, backend = sys.argv[1:]
    sys.path.append(str(Path(dropin).parent))
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    replacement = importlib.import_module(Path(dropin).stem).Model
    print(json.dumps(compare(replacement, device, precision == "tf32", backend)))


if __name__ == "__main__":
    main()
