"""Chains of operators that are drawn at random, for the ways in which they meet."""

import math
import random
from typing import Any

import torch
from torch.nn import functional as F

LARGEST = 5000


def reshaped(x: Any, draw: random.Random) -> Any:
    shape, rest = [], x.numel()
    for _ in range(draw.randint(1, 3)):
        shape.append(draw.choice([n for n in range(1, rest + 1) if not rest % n]))
        rest //= shape[-1]
    return x.reshape(*shape, rest)


def sliced(x: Any, draw: random.Random) -> Any:
    axis = draw.randrange(x.dim())
    start = draw.randrange(x.shape[axis] // 2 + 1)
    return x[(*[slice(None)] * axis, slice(start, None, draw.randint(1, 3)))]


def convolved(x: Any, draw: random.Random) -> Any:
    x = x.reshape(1, x.shape[0], -1)
    size, stride, dilation = (draw.randint(1, 4) for _ in range(3))
    groups = math.gcd(x.shape[1], draw.randint(1, 6))
    weight = torch.arange(x.shape[1] * 2 * size).reshape(-1, 2, size).to(x.dtype) % 5 - 1.5
    if draw.random() < 0.5:
        padding = draw.randint(0, dilation * (size - 1) // 2)
        return F.conv_transpose1d(x, weight, None, stride, padding, stride - 1, groups, dilation)
    weight = weight.reshape(2 * groups, -1, size)
    return F.conv1d(x, weight, None, stride, dilation * size // 2, dilation, groups)


def pooled(x: Any, draw: random.Random) -> Any:
    x, size = x.reshape(1, -1, x.shape[-1]), draw.randint(1, 4)
    settings = (size, draw.randint(1, 3), size // 2)
    ceil_mode, padded = draw.random() < 0.5, draw.random() < 0.5
    kind = draw.choice(["max", "average", "adaptive"])
    if kind == "max":
        return F.max_pool2d(x, *settings, ceil_mode=ceil_mode)
    if kind == "average":
        return F.avg_pool2d(x, *settings, ceil_mode, padded)
    return F.adaptive_avg_pool2d(x, (size, draw.randint(1, 7)))


STEPS: list[Any] = [
    *[reshaped] * 3,
    sliced,
    convolved,
    pooled,
    lambda x, draw: x.permute(draw.sample(range(x.dim()), x.dim())),
    lambda x, draw: x.transpose(0, -1),
    lambda x, draw: x.flip(draw.randrange(x.dim())),
    lambda x, draw: F.pad(x, (draw.randint(0, 3), draw.randint(0, 3)), value=0.5),
    lambda x, draw: torch.cat([x.tanh(), x], draw.randrange(x.dim())),
    lambda x, draw: x.repeat(2, *[1] * (x.dim() - 1)),
    lambda x, draw: x.softmax(draw.randrange(x.dim())),
    lambda x, draw: x.cumsum(draw.randrange(x.dim())),
    lambda x, draw: x.sum(draw.randrange(x.dim()), keepdim=True),
    lambda x, draw: x + x.amax(draw.randrange(x.dim()), keepdim=True),
]


def drawn_case(seed: int) -> tuple[Any, ...]:
    def chain(x: Any) -> Any:
        draw = random.Random(seed)
        x = x.clamp(-3, 3)
        for _ in range(6):
            x = draw.choice(STEPS)(x, draw) if x.numel() < LARGEST else x
        return x

    return chain, tuple(random.Random(seed).choices([2, 3, 4, 5, 6, 8], k=3))
