from torch import Tensor

from training.networks.gru import Gru
from training.networks.parts import Attention


class GruAttention(Gru):
    """The same GRU, with its states summed under attention."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(width, outputs)
        self.attention = Attention(100)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        summed, weights = self.attention(self.gru(x, mask), mask)
        return self.head(summed), weights
