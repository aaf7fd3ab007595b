"""A dense layer on each token of a batch."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.dense = nn.Linear(width, outputs)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.dense(tokens)


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(4, 128, 384)]


def get_init_inputs() -> list[int]:
    return [384, 768]
