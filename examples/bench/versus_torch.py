"""Times an example's emitted kernels beside PyTorch, in one run on one card.

kforge first tunes whatever is not cached. A kernel that it leaves unsearched is left out.
"""

import argparse
import ctypes
import functools
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from results import HEADER, Figures, Result, write_page
from timing import SAMPLES, bind, load_library, seconds
from workloads import WORKLOADS, Workload


@functools.cache
def copy_rate() -> float:
    """Bytes read and written in a second."""
    source, target = (torch.ones(1 << 28, device="cuda") for _ in range(2))
    return float(2 * source.nbytes / seconds(lambda: target.copy_(source)))


@functools.cache
def matrix_rate(operand: torch.dtype) -> float:
    """Operations in a second. FP32 operands stand for TF32."""
    side = 8192
    a, b = (torch.randn(side, side, device="cuda", dtype=operand) for _ in range(2))
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("high")
    rate = 2 * side**3 / seconds(lambda: a @ b)
    torch.set_float32_matmul_precision(before)
    return rate


def floor(workload: Workload, buffers: list[torch.Tensor]) -> float:
    moving = float(sum(buffer.nbytes for buffer in buffers) / copy_rate())
    return max(moving, workload.operations and workload.operations / matrix_rate(workload.operand))


def measure(library: ctypes.CDLL, name: str, shape: dict[str, Any]) -> Result:
    pairs = (word.split("=") for word in shape["shape"].split())
    scalars = {key: int(value) for key, value in pairs}
    workload = WORKLOADS[name](**scalars)
    inputs = [torch.randn(size, device="cuda", dtype=workload.dtype) for size in workload.inputs]
    want = workload.function(*(tensor.double() for tensor in inputs))
    got = torch.full(want.shape, torch.nan, device="cuda", dtype=workload.dtype)
    kernel = bind(library, name, *inputs, got, *scalars.values())

    def ours(*_: torch.Tensor) -> torch.Tensor:
        kernel()
        return got

    def figures(function: Callable[..., torch.Tensor]) -> Figures:
        error = float((function(*inputs).double() - want).norm() / want.norm())
        return Figures(seconds(lambda: function(*inputs)), error)

    torch.compiler.reset()  # or it would make one program for all sizes
    return Result(
        title=workload.title,
        sizes=shape["shape"],
        ours=figures(ours),
        eager=figures(workload.function),
        compiled=figures(torch.compile(workload.function)),
        floor=floor(workload, [*inputs, got]),
        gain=shape["speedup"] or 1,
    )


def build(kforge: str, example: str, options: list[str]) -> tuple[ctypes.CDLL, dict[str, Any]]:
    """The emitted library, and the shapes of each kernel that has been searched."""
    with tempfile.TemporaryDirectory() as folder:
        command = [kforge, "-C", example, "--arch", "native", "--out", folder, "--lib", "--json"]
        built = subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE)
        archive = f"-Xlinker=--whole-archive,{folder}/libkforge_kernels.a,--no-whole-archive"
        # The linker needs one input of its own.
        library = load_library([archive, f"{folder}/libkforge_kernels.a"], Path(folder))
    kernels = json.loads(built.stdout)["kernels"]
    return library, {row["name"]: row["shapes"] for row in kernels if row["outcome"] != "reference"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, help="also write this page, and a chart beside it")
    parser.add_argument("kforge")
    parser.add_argument("example")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for kforge")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        parser.exit(2, "versus_torch.py: PyTorch finds no GPU\n")

    library, shapes = build(arguments.kforge, arguments.example, arguments.options)
    machine = f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
    print(f"{machine}\n\n{HEADER}")
    results = []
    for name in WORKLOADS:
        for shape in shapes.get(name, []):
            results.append(measure(library, name, shape))
            print(results[-1].row(), flush=True)
    if arguments.page:
        write_page(arguments.page, machine, SAMPLES, results)


if __name__ == "__main__":
    main()
