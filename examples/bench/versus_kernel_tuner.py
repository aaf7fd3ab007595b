"""Tunes a kernel of examples/tuning with kforge and with Kernel Tuner, and times both winners.

Both search the settings of the kernel's own `tune` and `require` lines. Kernel Tuner gets as long
as kforge's whole run took, and checks each setting's result, as kforge does. The winners are then
compiled with the same flags, checked, and timed in turns by code that belongs to neither tool.

It needs kernel_tuner and NumPy; on a GPU also PyTorch, and CuPy, PyCUDA or cuda-python.
"""

import argparse
import ctypes
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np

BENCH = Path(__file__).resolve().parent
EXAMPLE = BENCH.parent / "tuning"
TURNS = 9

Setting = dict[str, int]
Timer = Callable[[], float]


class Problem:
    """What the annotation says, and data for it. A subclass runs it on one kind of hardware."""

    source: Path
    arch: str

    def __init__(self) -> None:
        self.name = self.source.stem
        self.knobs = {
            name: [int(value) for value in values.split(",")]
            for name, values in re.findall(r"(\w+)=(\S+)", " ".join(self.lines("tune")))
        }
        self.restrictions = [
            line.replace("&&", "and")
            for line in self.lines("require")
            if any(knob in line for knob in self.knobs)
        ]
        self.height, self.width = map(int, re.findall(r"\d+", self.lines("shape")[0]))
        side = int(re.findall(r"#define SIDE (\d+)", self.source.read_text())[0])
        draw = np.random.default_rng(0).random
        self.image = draw((self.height + side - 1, self.width + side - 1), np.float32)
        self.weights = draw((side, side), np.float32)
        self.wanted = np.zeros((self.height, self.width), np.float32)
        for (i, j), weight in np.ndenumerate(self.weights):
            self.wanted += weight * self.image[i : i + self.height, j : j + self.width]

    def lines(self, word: str) -> list[str]:
        return re.findall(rf"^//\s+{word}\s+(.*)", self.source.read_text(), re.MULTILINE)

    def check(self, result: Any) -> None:
        np.testing.assert_allclose(result, self.wanted, rtol=1e-4)

    def tuner_options(self, arch: str) -> dict[str, Any]:
        raise NotImplementedError

    def timers(self, archive: Path, defines: list[str], arch: str) -> list[Timer]:
        """For kforge's winner in the archive, and for the kernel under the defines."""
        raise NotImplementedError


class OnGpu(Problem):
    source = EXAMPLE / "src/filter_gpu.cu"
    arch = "native"

    def tuner_options(self, arch: str) -> dict[str, Any]:
        return {
            "kernel_name": self.name,
            "kernel_source": self.source.read_text(),
            "grid_div_x": ["block_size_x", "tile_size_x"],
            "grid_div_y": ["block_size_y", "tile_size_y"],
            "compiler_options": ["-std=c++17"],
        }

    def timers(self, archive: Path, defines: list[str], arch: str) -> list[Timer]:
        import torch
        from timing import bind, load_library, seconds

        def timer(inputs: list[object]) -> Timer:
            library = load_library(inputs, Path(tempfile.mkdtemp(dir=archive.parent)))
            arrays = (self.image, self.weights, np.zeros_like(self.wanted))
            buffers = [torch.from_numpy(array).cuda() for array in arrays]
            call = bind(library, self.name, *buffers, self.height, self.width)
            call()
            self.check(buffers[2].cpu().numpy())
            return lambda buffers=buffers: seconds(call)  # type: ignore[misc]  # keeps them alive

        return [
            timer([f"-Xlinker=--whole-archive,{archive},--no-whole-archive", archive]),
            timer(["-std=c++17", "-O3", f"-arch={arch}", *defines, BENCH / "filter_call.cu"]),
        ]


class OnCpu(Problem):
    source = EXAMPLE / "src/filter_cpu.c"
    arch = "cpu"

    @staticmethod
    def flags(arch: str) -> list[str]:
        return ["-O3", "-fno-math-errno", f"-march={'armv8-a' if arch == 'aarch64' else arch}"]

    def tuner_options(self, arch: str) -> dict[str, Any]:
        return {
            "kernel_name": "timed",
            "kernel_source": (BENCH / "filter_call.cpp").read_text(),
            "lang": "C",
            "compiler_options": [*self.flags(arch), f"-I{BENCH}"],
        }

    def timers(self, archive: Path, defines: list[str], arch: str) -> list[Timer]:
        def timer(name: str, inputs: list[object]) -> Timer:
            library = archive.parent / f"{name}.so"
            command = ["c++", "-shared", "-fPIC", "-fopenmp", "-o", library, *inputs]
            subprocess.run(list(map(str, command)), check=True)
            function = ctypes.CDLL(str(library))[name]
            result = np.zeros_like(self.wanted)

            def once() -> float:
                pointers = [array.ctypes for array in (self.image, self.weights, result)]
                start = time.perf_counter()
                function(*pointers, self.height, self.width)
                return time.perf_counter() - start

            once()
            self.check(result)
            return lambda: statistics.median(once() for _ in range(21))

        return [
            timer(
                f"kf_{self.name}_cpu", ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]
            ),
            timer("timed", [*self.flags(arch), *defines, BENCH / "filter_call.cpp"]),
        ]


def run_kforge(command: list[str], problem: Problem, folder: Path) -> dict[str, Any]:
    """From an empty cache. Returns what --json says of the kernel."""
    places = ["--sources", problem.source, "--out", folder, "--cache-dir", folder / "cache"]
    options = ["-C", EXAMPLE, "--arch", problem.arch, *places, "--lib", "--json", "-q"]
    done = subprocess.run([*command, *map(str, options)], check=True, stdout=subprocess.PIPE)
    row: dict[str, Any] = json.loads(done.stdout)["kernels"][0]
    return row


def run_tuner(problem: Problem, arch: str, strategy: str, seconds: float) -> tuple[Setting, int]:
    """The best setting, and how many were tried."""
    buffers = [problem.image, problem.weights, np.zeros_like(problem.wanted)]
    results, summary = kernel_tuner.tune_kernel(
        problem_size=(problem.width, problem.height),
        arguments=[*buffers, np.int32(problem.height), np.int32(problem.width)],
        answer=[None, None, problem.wanted, None, None],
        atol=1e-3,
        tune_params=problem.knobs,
        restrictions=problem.restrictions,
        strategy=strategy,
        strategy_options={"time_limit": seconds, "max_fevals": 1 << 20},
        quiet=True,
        **problem.tuner_options(arch),
    )
    return {knob: summary["best_config"][knob] for knob in problem.knobs}, len(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="tune the C kernel, not the CUDA one")
    parser.add_argument("--seconds", type=int, default=60, help="kforge's max_time")
    parser.add_argument("--strategy", default="genetic_algorithm", help="Kernel Tuner's")
    parser.add_argument("kforge")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for kforge")
    arguments = parser.parse_args()
    problem = OnCpu() if arguments.cpu else OnGpu()
    command = [arguments.kforge, f"--max-time={arguments.seconds}s", *arguments.options]

    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        ours = run_kforge(command, problem, Path(folder))
        our_time = time.monotonic() - start
        setting, tried = run_tuner(problem, ours["arch"], arguments.strategy, our_time)
        their_time = time.monotonic() - start - our_time
        defines = [f"-D{knob}={value}" for knob, value in setting.items()]
        timers = problem.timers(Path(folder) / "libkforge_kernels.a", defines, ours["arch"])
        turns = [[timer() * 1e3 for timer in timers] for _ in range(TURNS)]

    print(f"{problem.name} on {ours['arch']}; Kernel Tuner chose {' '.join(defines)}\n")
    print("| Tool | Search | Trials | Winner | Over the turns |\n|---|---|---|---|---|")
    tools = [
        ("kforge", our_time, ours["trials"]),
        (f"Kernel Tuner {kernel_tuner.__version__}, {arguments.strategy}", their_time, tried),
    ]
    for (tool, seconds, trials), times in zip(tools, zip(*turns, strict=True), strict=True):
        figures = f"{statistics.median(times):.4f} ms | {min(times):.4f} to {max(times):.4f} ms"
        print(f"| {tool} | {seconds:.0f} s | {trials} | {figures} |")


if __name__ == "__main__":
    main()
