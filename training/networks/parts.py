"""What the networks are built from.

Tensors are (post, word, channel). `mask` is true for real words, which come before the padding.
"""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional


class Network(nn.Module):
    """Word vectors and their mask to logits, and each word's share in them."""

    paper: str
    """Whose preprocessing and training recipe it follows: `inriafbk` or `rgcl`."""
    epochs = 10
    """The most passes, unless the user asks for more."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()


class SpatialDropout(nn.Dropout1d):
    """Drops a channel for all of a post's words."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.transpose(1, 2)).transpose(1, 2) if self.training else x


class Recurrent(nn.Module):
    """A GRU or LSTM in one or both directions, with dropout on the state that it carries."""

    def __init__(
        self, cell: type[nn.GRU | nn.LSTM], width: int, units: int, both: bool, dropout: float = 0
    ) -> None:
        super().__init__()
        self.directions = nn.ModuleList(
            cell(width, units, batch_first=True) for _ in range(1 + both)
        )
        self.dropout = dropout
        for name, weight in self.named_parameters():
            if "weight" in name:
                (nn.init.orthogonal_ if "_hh" in name else nn.init.xavier_normal_)(weight)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        forward, *backward = self.directions
        states = [self._run(forward, x)]
        if backward:
            # Mirror each post within its own length, so that the padding stays behind it.
            mirror = (mask.sum(1, keepdim=True) - mask.long().cumsum(1)).clamp(min=0)
            posts = torch.arange(x.shape[0], device=x.device)[:, None]
            states.append(self._run(backward[0], x[posts, mirror])[posts, mirror])
        return torch.cat(states, 2)

    def _run(self, cell: nn.Module, x: Tensor) -> Tensor:
        if self.training and self.dropout:
            weight = cell.get_parameter("weight_hh_l0")
            kept = functional.dropout(torch.ones_like(weight[0]), self.dropout)
            states, _ = torch.func.functional_call(cell, {"weight_hh_l0": weight * kept}, x)
        else:
            states, _ = cell(x)
        return cast(Tensor, states)


class Attention(nn.Module):
    """Sums the states under a softmax of one linear score each (InriaFBK, equations 2 to 4)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        weights = self.score(states).squeeze(2).masked_fill(~mask, -1e9).softmax(1)
        return (weights[:, None] @ states).squeeze(1), weights


class Capsules(nn.Module):
    """Ten capsules of ten, filled by four rounds of routing by agreement."""

    width = 100

    def __init__(self, width: int) -> None:
        super().__init__()
        self.votes = nn.Linear(width, self.width, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The capsules side by side, and how much each word agrees with them."""
        votes = self.votes(states) * mask[:, :, None]
        votes = votes.reshape(states.shape[0], -1, 10, 10).transpose(1, 2).contiguous()
        agreement = torch.zeros_like(votes[..., 0])
        for _ in range(4):
            total = agreement.softmax(1)[:, :, None] @ votes
            capsules = total / (_total(total.square()) + 1e-7).sqrt()
            agreement = (capsules @ votes.transpose(2, 3)).squeeze(2)
        return capsules.flatten(1), shares(agreement.amax(1), mask)


class DropConnect(nn.Linear):
    """A ReLU layer that drops a fifth of its weights in training."""

    def forward(self, x: Tensor) -> Tensor:
        weight = functional.dropout(self.weight, 0.2, self.training)
        return functional.linear(x, weight, self.bias).relu()


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True)


def max_pool(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(~mask[:, :, None], -1e9).amax(1)


def selected(states: Tensor, pooled: Tensor, reader: Tensor, mask: Tensor) -> Tensor:
    """Each word's share in what max pooling handed to the weights `reader`."""
    chosen = (states == pooled[:, None]).float()
    return shares((chosen @ (pooled * reader).relu()[:, :, None]).squeeze(2), mask)


def shares(evidence: Tensor, mask: Tensor) -> Tensor:
    """Positive evidence, scaled to sum to one over a post's words."""
    evidence = (evidence.relu() + 1e-6) * mask
    return evidence / _total(evidence)


def _total(x: Tensor) -> Tensor:
    """The sum over the last axis. onnxruntime's own rounds by where a row lies in the batch."""
    return x.cumsum(-1)[..., -1:]
