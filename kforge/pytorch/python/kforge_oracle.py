"""The module as the judge's reference: it runs on the judge's buffers, inside its runner."""

import ctypes
import math
import types
from collections.abc import Callable
from typing import Any

import kforge_module as shared
import torch
from kforge_module import Json
from kforge_values import NEW_KEY, Surroundings

ENTRY = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_uint64), ctypes.c_void_p)
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def keep_freed_memory() -> None:
    """A candidate writes to pages that are mapped already, so PyTorch's results should too."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)


def allow_tf32(allowed: bool) -> None:
    torch.set_float32_matmul_precision("high" if allowed else "highest")
    torch.backends.cudnn.allow_tf32 = allowed


def bytes_at(address: int, count: int, device: Any) -> Any:
    if device.type == "cpu":
        return torch.frombuffer((ctypes.c_char * count).from_address(address), dtype=torch.uint8)
    interface = {"shape": (count,), "typestr": "|u1", "data": (address, False), "version": 2}
    return torch.as_tensor(types.SimpleNamespace(__cuda_array_interface__=interface), device=device)


class Oracle:
    """Only `run` is timed, so PyTorch is charged neither for our views nor for our copies."""

    def __init__(
        self, source: types.ModuleType, snapshot: Json, contract: Json, gpu: int, mode: str
    ) -> None:
        if gpu >= 0 and not torch.cuda.is_available():
            raise RuntimeError(f"PyTorch {torch.__version__} cannot use the GPU")
        self.model = shared.construct(source, snapshot["class"])
        if found := Surroundings(self.model, source, snapshot).departure_from(contract):
            raise shared.Refusal(f"{found}; {NEW_KEY}")
        self.contract, self.gpu, self.wide = contract, gpu, mode == "wide"
        self.tf32 = mode == "tf32" and gpu >= 0
        self.device = torch.device("cuda", gpu) if gpu >= 0 else torch.device("cpu")
        self.stream = 0
        self.arguments: list[Any] = []
        self.outputs: list[Any] = []
        self.result: Any = None

        torch.set_grad_enabled(False)
        allow_tf32(self.tf32)
        torch.backends.cudnn.benchmark = not self.wide
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
        if self.wide:
            torch.set_default_dtype(torch.float64)
        if gpu >= 0:
            torch.cuda.set_device(gpu)
            torch.cuda.synchronize()
        else:
            keep_freed_memory()

    def view(self, buffer: Json, address: int) -> Any:
        dtype = shared.dtype_of(buffer)
        dtype = torch.float64 if self.wide and dtype == torch.float32 else dtype
        count = math.prod(buffer["shape"]) * dtype.itemsize
        return bytes_at(address, count, self.device).view(dtype).view(buffer["shape"])

    def bind(self, addresses: Any, _: int) -> None:
        tensors = [self.view(at, addresses[i]) for i, at in enumerate(self.contract["buffers"])]
        count = len(shared.buffers_of(self.contract, "in"))
        self.outputs = tensors[count:]
        self.arguments = shared.arguments_of(self.contract, tensors)
        for path, tensor in shared.state_of(self.contract, tensors[:count]).items():
            owner, _dot, name = path.rpartition(".")
            module = self.model.get_submodule(owner)
            (module._parameters if name in module._parameters else module._buffers)[name] = tensor

    def run(self, _: Any, stream: int) -> None:
        if self.gpu >= 0 and stream != self.stream:
            self.stream = stream
            torch.cuda.set_stream(torch.cuda.ExternalStream(stream, self.device))
        self.result = self.model(*self.arguments)

    def deliver(self, *_: Any) -> None:
        if self.tf32:  # the time was at the winner's precision; the answer is at full precision
            self.result = None
            allow_tf32(False)
            self.result = self.model(*self.arguments)
            allow_tf32(True)
        self.copy_results()
        self.result = None
        if self.gpu >= 0:
            torch.cuda.synchronize()
            if self.wide:
                torch.cuda.empty_cache()

    def vacate(self, *_: Any) -> None:
        torch.cuda.empty_cache()

    def copy_results(self) -> None:
        for output, result in zip(self.outputs, shared.as_list(self.result), strict=True):
            if output.shape != result.shape or not (self.wide or output.dtype == result.dtype):
                raise RuntimeError(
                    f"a result is {result.dtype} {list(result.shape)}, where the contract has "
                    f"{output.dtype} {list(output.shape)}"
                )
            output.copy_(result)

    def serve(self, runner: str, cache_bytes: int, give_up: Callable[[Exception], None]) -> None:
        def entry(step: Callable[[Any, int], None]) -> Any:
            def guarded(addresses: Any, last: int) -> int:
                try:
                    step(addresses, last)
                except Exception as error:
                    give_up(error)
                return 0

            return ENTRY(guarded)

        steps = [entry(step) for step in (self.bind, self.run, self.deliver, self.vacate)]
        ctypes.CDLL(runner).runner_serve(self.gpu, ctypes.c_size_t(cache_bytes), *steps)
