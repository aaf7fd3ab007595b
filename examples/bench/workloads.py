"""What each of the examples' kernels computes, in PyTorch's terms."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch.nn import functional


@dataclass
class Workload:
    """The kernel takes the inputs, its output, and then the scalars of its shape."""

    title: str
    inputs: list[tuple[int, ...]]
    function: Callable[..., torch.Tensor]
    dtype: torch.dtype = torch.float32
    operations: float = 0  # on the tensor cores, at the rate of `operand`
    operand: torch.dtype = torch.float16


def softmax(rows: int, cols: int) -> Workload:
    return Workload("softmax", [(rows, cols)], lambda x: torch.softmax(x, 1))


def layer_norm(rows: int, cols: int) -> Workload:
    return Workload(
        "layer norm",
        [(rows, cols), (cols,), (cols,)],
        lambda x, weight, bias: functional.layer_norm(x, (cols,), weight, bias),
    )


def matmul_fp32(m: int, n: int, k: int) -> Workload:
    """The fastest known way to FP32's accuracy is three FP16 products."""
    return Workload("matmul FP32", [(m, k), (k, n)], torch.matmul, operations=3 * 2 * m * n * k)


def matmul_fp16(m: int, n: int, k: int) -> Workload:
    return Workload("matmul FP16", [(m, k), (k, n)], torch.matmul, torch.float16, 2 * m * n * k)


def conv2d(
    batch: int, channels: int, size: int, filters: int, taps: int, stride: int, pad: int
) -> Workload:
    side = (size + 2 * pad - taps) // stride + 1
    return Workload(
        "conv2d",
        [(batch, channels, size, size), (filters, channels, taps, taps), (filters,)],
        lambda x, weight, bias: functional.conv2d(x, weight, bias, stride, pad),
        operations=2 * batch * filters * side**2 * channels * taps**2,
        operand=torch.float32,
    )


def conv_relu_pool(**sizes: int) -> Workload:
    workload = conv2d(**sizes)
    convolve = workload.function
    workload.title = "conv, ReLU, max pool"
    workload.function = lambda *inputs: functional.max_pool2d(convolve(*inputs).relu(), 3, 2)
    return workload


def attention(batch: int, heads: int, length: int, width: int, causal: bool = False) -> Workload:
    return Workload(
        "causal attention FP16" if causal else "attention FP16",
        [(batch, heads, length, width)] * 3,
        lambda q, k, v: functional.scaled_dot_product_attention(q, k, v, is_causal=causal),
        torch.float16,
        (2 if causal else 4) * batch * heads * length**2 * width,
    )


# By the kernel's name, in the order of the table.
WORKLOADS: dict[str, Callable[..., Workload]] = {
    "softmax": softmax,
    "other_softmax": softmax,
    "layer_norm": layer_norm,
    "other_layer_norm": layer_norm,
    "matmul_fp32": matmul_fp32,
    "conv2d": conv2d,
    "conv_relu_pool": conv_relu_pool,
    "matmul_fp16": matmul_fp16,
    "attention": attention,
    "causal_attention": functools.partial(attention, causal=True),
}
