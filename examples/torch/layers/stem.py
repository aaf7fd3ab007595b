"""The first stage of an image classifier."""

import torch
from torch import nn


# @kforge stem
#   precision tf32
class Stem(nn.Module):
    def __init__(self, channels: int, filters: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, filters, kernel_size=11, stride=4, padding=2)
        self.pool = nn.MaxPool2d(kernel_size=3, stride=2)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.pool(torch.relu(self.conv(images)))


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(100, 3, 224, 224)]


def get_init_inputs() -> list[int]:
    return [3, 96]
