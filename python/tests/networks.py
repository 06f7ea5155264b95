"""Small networks with random weights. The Go tests run their exports, which this writes again:

spvgen-export python/tests/networks.py:NAME -o internal/compiler/testdata/exported/NAME
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn


class Function(nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Any) -> Any:
        return self.function(*inputs)


class Text(nn.Module):
    """One causal transformer layer, which skips padding."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.positions = nn.Embedding(20, 16), nn.Embedding(32, 16)
        self.qkv, self.norm = nn.Linear(16, 48), nn.LayerNorm(16)
        self.head = nn.Sequential(nn.Linear(16, 24), nn.GELU(), nn.Dropout(), nn.Linear(24, 20))
        self.register_buffer("causal", torch.ones(32, 32, dtype=torch.bool).tril(), persistent=False)

    def forward(self, ids: Any, mask: Any) -> Any:
        length = ids.shape[1]
        x = self.words(ids) + self.positions(mask.cumsum(1))
        query, key, value = (each.view(2, length, 2, 8).transpose(1, 2) for each in self.qkv(x).chunk(3, -1))
        seen = self.causal[:length, :length] & (mask[:, None, None, :] != 0)
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, seen)
        return self.head(self.norm(x + mixed.transpose(1, 2).reshape(2, length, 16)))


def text() -> tuple[Any, ...]:
    torch.manual_seed(0)
    mask = torch.ones(2, 11, dtype=torch.int64)
    mask[1, :3] = 0  # these queries see no key at all
    length = {1: torch.export.Dim("length", max=31)}
    return Text(), (torch.randint(0, 20, (2, 11)), mask), (length, length)


class Vision(nn.Module):
    """A classifier that also gives its best classes, and their votes."""

    def __init__(self) -> None:
        super().__init__()
        norm = nn.BatchNorm2d(4)
        norm.running_mean.normal_()
        norm.running_var.uniform_(0.5, 2)
        self.token = nn.Parameter(torch.randn(2, 2))
        self.features = nn.Sequential(nn.Conv2d(3, 4, 3, 2, 1), norm, nn.ReLU(), nn.MaxPool2d(2), nn.Flatten())
        self.head = nn.Linear(38, 10)

    def forward(self, image: Any) -> Any:
        scores = self.head(torch.cat([self.features(image), self.token], 1)).softmax(1)
        best, classes = scores.topk(3)
        return scores, classes, torch.zeros(10).index_add(0, classes.flatten(), best.flatten())


def vision() -> tuple[Any, ...]:
    torch.manual_seed(0)
    return Vision(), (torch.randn(2, 3, 12, 12),)
