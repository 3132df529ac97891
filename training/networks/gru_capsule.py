from torch import Tensor, nn

from training.networks.parts import Capsules, Network, Recurrent, SpatialDropout


class GruCapsule(Network):
    """A BiGRU read by capsules."""

    paper = "rgcl"
    epochs = 5

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(width, outputs)
        self.dropout = SpatialDropout(0.2)
        self.gru = Recurrent(nn.GRU, width, 100, both=True)
        self.capsules = Capsules(200)
        self.head = nn.Sequential(
            nn.Linear(Capsules.width, 100),
            nn.ReLU(),
            nn.Dropout(0.12),
            nn.BatchNorm1d(100),
            nn.Linear(100, outputs),
        )

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        capsules, weights = self.capsules(self.gru(self.dropout(x), mask), mask)
        return self.head(capsules), weights
