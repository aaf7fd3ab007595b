"""The largest value so far in each series. No recipe computes this."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, series: torch.Tensor) -> torch.Tensor:
        return torch.cummax(series, dim=1).values


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(256, 2048)]


def get_init_inputs() -> list[int]:
    return []
