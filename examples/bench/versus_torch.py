"""Times an example's emitted kernels beside PyTorch, in one run on one card.

    python3 examples/bench/versus_torch.py KFORGE EXAMPLE [KFORGE'S OPTIONS...]

kforge first tunes whatever is not cached. Errors are relative L2 errors against FP64.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from timing import bind, load_library, seconds
from torch.nn import functional


@dataclass
class Workload:
    inputs: list[tuple[int, ...]]  # the kernel takes these, its output, and then the scalars
    scalars: list[int]
    function: Callable[..., torch.Tensor]


IMAGE = 64 * 256 * 256
WORKLOADS = {
    "softmax": Workload([(4096, 65536)], [4096, 65536], lambda x: torch.softmax(x, 1)),
    "layer_norm": Workload(
        [(16, IMAGE), (IMAGE,), (IMAGE,)],
        [16, IMAGE],
        lambda x, weight, bias: functional.layer_norm(x, (IMAGE,), weight, bias),
    ),
    "conv2d": Workload(
        [(100, 3, 224, 224), (96, 3, 11, 11), (96,)],
        [100, 3, 224, 96, 11, 4, 2],
        lambda x, weight, bias: functional.conv2d(x, weight, bias, stride=4, padding=2),
    ),
}


def error_of(got: torch.Tensor, want: torch.Tensor) -> float:
    return float((got.double() - want).norm() / want.norm())


def measure(name: str, call_for: Callable[..., Callable[[], None]]) -> str:
    workload = WORKLOADS[name]
    inputs = [torch.randn(shape, device="cuda") for shape in workload.inputs]
    want = workload.function(*(tensor.double() for tensor in inputs))
    got = torch.empty(want.shape, device="cuda")
    compiled = torch.compile(workload.function)

    ours = seconds(call_for(name, *inputs, got, *workload.scalars))
    error = error_of(got, want)
    eager = seconds(lambda: workload.function(*inputs))
    fused = seconds(lambda: compiled(*inputs))
    other = torch.empty_like(got)
    copy = seconds(lambda: other.copy_(got))
    times = " | ".join(f"{time * 1e3:.3f}" for time in (ours, eager, fused, copy))
    errors = f"{error:.1e} | {error_of(workload.function(*inputs), want):.1e}"
    return f"| {name} | {times} | {eager / ours:.0%} | {fused / ours:.0%} | {errors} |"


def main(kforge: str, example: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [kforge, "-C", example, "--arch", "native", "--out", folder, "--lib", "--json"]
        built = subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE)
        names = [kernel["name"] for kernel in json.loads(built.stdout)["kernels"]]
        archive = f"-Xlinker=--whole-archive,{folder}/libkforge_kernels.a,--no-whole-archive"
        # The linker needs one input of its own.
        library = load_library([archive, f"{folder}/libkforge_kernels.a"], Path(folder))

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; times in ms\n")
    print(
        "| Kernel | kforge | Eager | torch.compile | Copy of the output | Eager / kforge "
        "| torch.compile / kforge | Error | Eager's error |\n" + "|---" * 9 + "|"
    )
    for name in names:
        if name in WORKLOADS:
            print(measure(name, lambda *arguments: bind(library, *arguments)), flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
