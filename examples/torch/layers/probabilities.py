"""Softmax, spelt out in several operators. kforge goes by what they compute together."""

import torch
from torch import nn


# @kforge probabilities
class Probabilities(nn.Module):
    def forward(self, logits: torch.Tensor) -> torch.Tensor:
        weights = torch.exp(logits - logits.amax(dim=-1, keepdim=True))
        return weights / weights.sum(dim=-1, keepdim=True)


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(256, 16384)]
