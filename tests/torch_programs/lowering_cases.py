"""Small modules, as functions with their inputs. A tuple stands for floats of that shape."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional as F


def whole(high: int, *shape: int, low: int = 0, dtype: Any = torch.int64) -> Any:
    return torch.randint(low, high, shape, dtype=dtype)


def doubles(*shape: int) -> Any:
    return torch.empty(shape, dtype=torch.float64)


def assigned(x: Any, y: Any) -> Any:
    z = x.clone()
    z[:, 1:3] = y
    z[-1] *= 2
    return z.relu_()


ACTIVATIONS = "relu relu6 elu selu celu gelu silu mish softplus softsign hardtanh hardsigmoid"
MORE_ACTIVATIONS = "hardswish leaky_relu logsigmoid tanhshrink softshrink hardshrink glu"
FUNCTIONS = "exp expm1 log log1p sqrt rsqrt sin tanh erf abs sign floor round reciprocal sigmoid"
ROWS, IMAGES, VOLUMES = (5, 40), (2, 4, 9, 8), (2, 4, 5, 6, 7)

CASES: dict[str, tuple[Any, ...]] = {
    "activations": (lambda x: [getattr(F, name)(x) for name in ACTIVATIONS.split()], ROWS),
    "more_activations": (lambda x: [getattr(F, f)(x) for f in MORE_ACTIVATIONS.split()], ROWS),
    "functions": (lambda x: [getattr(torch, name)(x) for name in FUNCTIONS.split()], ROWS),
    "broadcast": (lambda x, y, z: torch.add(x * y, 2 - z, alpha=-3), (3, 1, 5), (4, 1), ()),
    "powers": (lambda x: (x**2, x**3, x**-1, x.abs() ** 1.7, 2**x, x**0), ROWS),
    "bounds": (lambda x, y: (x.clamp(-1, 0.5), x.clamp(min=y), torch.min(x.log(), y)), ROWS, ROWS),
    "promotion": (
        lambda k, x, d: (k / 2, k * x, x + d, x * d[0], k > 1.5, (x > 0) + k, (k > 0) + (x > 0)),
        whole(9, 7, low=-9, dtype=torch.int8),
        (7,),
        doubles(7),
    ),
    "integers": (
        lambda k, b: (k // 3, k % -4, k.fmod(4), k.abs(), ~k & 6, b + 200, ~(b > 9), b.sum()),
        whole(50, 40, low=-50),
        whole(256, 40, dtype=torch.uint8),
    ),
    "wrapped_numbers": (
        lambda k: (k == 200, k > 200, k // 200, k % 200),
        torch.arange(-128, 128).to(torch.int8),
    ),
    "rounded_division": (lambda x: (x // 0.75, x % -0.5, x.div(2, rounding_mode="trunc")), ROWS),
    "masks": (
        lambda x, m: (x.masked_fill(m, -1e9), x.triu(1), m.any(1), m.all()),
        ROWS,
        whole(2, *ROWS).bool(),
    ),
    "constants": (
        lambda x: x * torch.tensor([1.0, -2, 3]) + torch.tensor(0.1) + torch.arange(3),
        (4, 3),
    ),
    "views": (
        lambda x: x.permute(2, 0, 3, 1)[1::2, :, -5:].flip(0, 2).reshape(6, -1).t() + 1,
        (3, 4, 6, 7),
    ),
    "more_views": (
        lambda x: (x[-1, :, None].expand(-1, 3, -1) * 2, x.diagonal(1, 2, 0), x.unfold(1, 3, 2)),
        (4, 7, 5),
    ),
    "moves": (lambda x: (x.roll(2, 3), x.repeat(2, 1, 2, 1, 1), F.pixel_shuffle(x, 2)), IMAGES),
    "joins": (
        lambda x, y: (torch.cat([x.exp(), y, x[:, :1]], 1), torch.stack(x.chunk(2, 1))),
        ROWS,
        (5, 3),
    ),
    "padding": (
        lambda x: (F.pad(x, (2, -1, 0, 3), value=7), F.pad(x, (2, 1, 1, 0), "reflect")),
        IMAGES,
    ),
    "assignments": (assigned, (4, 5), (2,)),
    "lookups": (
        lambda x, k: (F.embedding(k, x), x.gather(1, k), x[:, k - 5], x.index_select(0, k[0])),
        ROWS,
        whole(5, 3, 6),
    ),
    "sums": (lambda x: (x.sum((0, 2)), x.mean(-1, True), x.sum(), x[:, :2].prod(1)), IMAGES),
    "extremes": (lambda x: (x.amax((1, 3)), x.min(), *x.max(2), x.argmin(1), x.argmax()), IMAGES),
    "extreme_nans": (lambda x: (x.log().amax(1), *x.log().min(1), x.log().amin(0)), ROWS),
    "long_sums": (lambda x, y: (F.mse_loss(x, y), x.var(), x.mean(0)), (100003, 2), (100003, 2)),
    "long_extremes": (lambda x: (x.argmax(), *x.min(0), x.max()), (20011, 3)),
    "statistics": (
        lambda x: (x.var(1), x.std((0, 3), correction=0), torch.add(*torch.var_mean(x, 2))),
        IMAGES,
    ),
    "double_statistics": (lambda x: (x.var(1), F.layer_norm(x, (40,))), doubles(*ROWS)),
    "norms": (lambda x: (x.norm(), x.norm(1, 1), F.normalize(x), x.norm(torch.inf, 0)), ROWS),
    "softmax": (lambda x: (x.softmax(1), x.log_softmax(-1), x.logsumexp(2)), IMAGES),
    "layer_norm": (nn.LayerNorm((9, 8)), IMAGES),
    "long_layer_norm": (nn.LayerNorm((150, 120)), (2, 150, 120)),
    "group_norm": (nn.GroupNorm(2, 4), IMAGES),
    "instance_norm": (nn.InstanceNorm2d(4, affine=True), IMAGES),
    "batch_norm": (nn.BatchNorm3d(4), VOLUMES),
    "rms_norm": (nn.RMSNorm(40, eps=1e-5), ROWS),
    "losses": (
        lambda x, y: (
            F.l1_loss(x, y),
            F.smooth_l1_loss(x, y),
            F.huber_loss(x, y),
            F.kl_div(x, y.abs(), reduction="sum"),
        ),
        ROWS,
        ROWS,
    ),
    "cross_entropy": (lambda x, k: F.cross_entropy(x, k, ignore_index=2), (30, 6), whole(6, 30)),
    "triplets": (nn.TripletMarginLoss(), ROWS, ROWS, ROWS),
    "running": (lambda x: (x.flip(1).cumsum(1).flip(1), x.cumprod(0), (x > 0).cumsum(1)), ROWS),
    "max_pool_1d": (nn.MaxPool1d(4, 2, 2, 3), (2, 3, 30)),
    "max_pool_2d": (nn.MaxPool2d((3, 2), 2, 1, return_indices=True, ceil_mode=True), IMAGES),
    "max_pool_3d": (nn.MaxPool3d(3, 2, 1), VOLUMES),
    "average_pool_1d": (nn.AvgPool1d(4, 1, 2), (2, 3, 30)),
    "average_pool_2d": (nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False), IMAGES),
    "average_pool_3d": (nn.AvgPool3d(3, 2, 1, ceil_mode=True), VOLUMES),
    "adaptive_pools": (
        lambda x: (F.adaptive_avg_pool2d(x, (4, 3)), F.adaptive_max_pool2d(x, (3, 11))),
        IMAGES,
    ),
    "conv_1d": (nn.Conv1d(3, 5, 3, stride=3, dilation=4), (2, 3, 30)),
    "conv_2d": (nn.Conv2d(4, 6, (3, 2), (2, 1), (1, 2), (1, 2), groups=2), IMAGES),
    "conv_3d": (nn.Conv3d(4, 3, 3, padding="same", bias=False), VOLUMES),
    "depthwise": (nn.Conv2d(4, 8, 3, padding=1, groups=4), IMAGES),
    "transposed_1d": (nn.ConvTranspose1d(3, 5, 5, 6, 2, 1, dilation=4), (2, 3, 30)),
    "transposed_2d": (
        nn.ConvTranspose2d(4, 6, (3, 5), (2, 3), (1, 2), 1, 2, dilation=(2, 1)),
        IMAGES,
    ),
    "transposed_3d": (nn.ConvTranspose3d(4, 2, 3, (1, 2, 3), 1, dilation=(1, 1, 2)), VOLUMES),
    "products": (
        lambda a, b: (a @ b, a[0] @ b[0, :, 0], torch.einsum("bij,bjk->ik", a, b)),
        (2, 5, 7),
        (2, 7, 3),
    ),
    "long_product": (torch.mm, (2, 20000), (20000, 3)),
    "attention": (
        lambda *x: F.scaled_dot_product_attention(*map(torch.tanh, x)),
        *[(2, 2, 6, 4)] * 3,
    ),
    "wide_rows": (lambda x: (x.argmin(1), F.instance_norm(x), x.softmax(2)), (3, 36, 64)),
    "layers": (
        nn.Sequential(
            nn.Conv2d(4, 3, 3),
            nn.ReLU(True),
            nn.MaxPool2d(2),
            nn.Flatten(),
            nn.Linear(27, 8),
            nn.GELU(),
            nn.Dropout(),
            nn.Linear(8, 5),
            nn.Softmax(1),
        ),
        IMAGES,
    ),
}
