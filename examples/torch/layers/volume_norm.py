"""Layer normalisation of each sample's whole volume: a few rows, each very long."""

import torch
from torch import nn

VOLUME = (32, 128, 128)


# @kforge volume_norm
class VolumeNorm(nn.Module):
    def __init__(self, epsilon: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(VOLUME, eps=epsilon)

    def forward(self, volumes: torch.Tensor) -> torch.Tensor:
        return self.norm(volumes)


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(8, *VOLUME)]


def get_init_inputs() -> list[float]:
    return [1e-6]
