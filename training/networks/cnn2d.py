import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks.parts import Network, SpatialDropout, max_pool, selected


class Cnn2d(Network):
    """Four max-pooled convolutions.

    The paper's 2D kernels are as wide as a word vector, which makes them these 1D ones.
    """

    paper = "rgcl"
    epochs = 8

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(width, outputs)
        self.dropout = SpatialDropout(0.4)
        self.filters = nn.ModuleList(
            nn.Sequential(nn.ZeroPad1d(((size - 1) // 2, size // 2)), nn.Conv1d(width, 32, size))
            for size in (1, 2, 3, 5)
        )
        self.head = nn.Linear(128, outputs)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        x = (self.dropout(x) * mask[:, :, None]).transpose(1, 2)
        found = torch.cat([convolve(x) for convolve in self.filters], 1).transpose(1, 2)
        states = functional.elu(found)
        peaks = max_pool(states, mask)
        logits = self.head(functional.dropout(peaks, 0.1, self.training))
        return logits, selected(states, peaks, self.head.weight[0], mask)
