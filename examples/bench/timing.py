"""Times CUDA work from PyTorch, with no code in common with kforge's own timing."""

import contextlib
import ctypes
import fcntl
import functools
import os
import statistics
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import torch

SAMPLES = 41


@contextlib.contextmanager
def turn(device: str) -> Iterator[None]:
    """Has "cuda" or "cpu" to itself, through the lock that kforge's processes use."""
    name = torch.cuda.get_device_properties().uuid if device == "cuda" else device
    path = f"/tmp/kforge-device-{str(name).replace('-', '')}.lock"
    try:
        lock = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL)
        os.fchmod(lock, 0o444)  # for other users, whatever the umask
    except FileExistsError:
        lock = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)


@functools.cache
def filler() -> torch.Tensor:
    """Overwriting it empties L2, and takes long enough for Python to queue the call behind it."""
    return torch.empty(2 << 30, dtype=torch.uint8, device="cuda")


def seconds(call: Callable[[], object]) -> float:
    """The median time between two CUDA events around one call, with a cold L2."""
    call()
    times = []
    for _ in range(SAMPLES):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        filler().fill_(1)
        start.record()
        call()
        stop.record()
        stop.synchronize()
        times.append(float(start.elapsed_time(stop)) / 1e3)
    return statistics.median(times)


def load_library(inputs: Sequence[object], folder: Path) -> ctypes.CDLL:
    """Has nvcc make a shared library of sources, flags and archives."""
    library = folder / "bench.so"
    command = ["nvcc", "-shared", "-Xcompiler=-fPIC", "-o", library, *inputs]
    subprocess.run(list(map(str, command)), check=True)
    return ctypes.CDLL(str(library))


def bind(library: ctypes.CDLL, name: str, *arguments: torch.Tensor | int) -> Callable[[], None]:
    """A call of kf_NAME on PyTorch's current stream. The caller keeps the tensors alive."""
    function = library["kf_" + name]
    values = [
        value if isinstance(value, int) else ctypes.c_void_p(value.data_ptr())
        for value in arguments
    ]
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)

    def call() -> None:
        if status := function(*values, stream):
            raise RuntimeError(f"kf_{name} returned {status}")

    return call
