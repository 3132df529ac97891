import torch
from torch import Tensor, nn

from training.networks.parts import (
    Network,
    Recurrent,
    SpatialDropout,
    max_pool,
    mean_pool,
    selected,
)


class PooledGru(Network):
    """A BiGRU under max and mean pooling."""

    paper = "rgcl"
    epochs = 5

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(width, outputs)
        self.dropout = SpatialDropout(0.2)
        self.gru = Recurrent(nn.GRU, width, 80, both=True)
        self.head = nn.Linear(320, outputs)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.gru(self.dropout(x), mask)
        peaks = max_pool(states, mask)
        logits = self.head(torch.cat([peaks, mean_pool(states, mask)], 1))
        return logits, selected(states, peaks, self.head.weight[0, :160], mask)
