import torch
from torch import Tensor, nn

from training.networks.parts import (
    Attention,
    Capsules,
    DropConnect,
    Network,
    Recurrent,
    SpatialDropout,
)


class LstmCapsuleAttention(Network):
    """A BiLSTM read by capsules and by attention, each through DropConnect."""

    paper = "rgcl"
    epochs = 5

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(width, outputs)
        self.dropout = SpatialDropout(0.24)
        self.lstm = Recurrent(nn.LSTM, width, 80, both=True)
        self.capsules, self.attention = Capsules(160), Attention(160)
        self.after_capsules = DropConnect(Capsules.width, 32)
        self.after_attention = DropConnect(160, 32)
        self.head = nn.Linear(64, outputs)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.lstm(self.dropout(x), mask)
        capsules, _ = self.capsules(states, mask)
        summed, weights = self.attention(states, mask)
        joined = torch.cat([self.after_capsules(capsules), self.after_attention(summed)], 1)
        return self.head(joined), weights
