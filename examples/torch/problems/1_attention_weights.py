"""Softmax over the keys of each head, spelt out in five operators."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, scores: torch.Tensor) -> torch.Tensor:
        weights = torch.exp(scores - scores.amax(dim=-1, keepdim=True))
        return weights / weights.sum(dim=-1, keepdim=True)


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(2, 4, 256, 1024)]


def get_init_inputs() -> list[int]:
    return []
