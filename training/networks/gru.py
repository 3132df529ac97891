import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks.parts import Network, Recurrent, shares


class Gru(Network):
    """The last state of a GRU. A word's share is how far it raised the verdict so far."""

    paper = "inriafbk"

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(width, outputs)
        self.gru = Recurrent(nn.GRU, width, 100, both=False, dropout=0.2)
        # Update gates that start open carry a post's first words through to the last state.
        self.gru.get_parameter("directions.0.bias_hh_l0").data[100:200] = torch.linspace(0, 4, 100)
        self.head = nn.Sequential(nn.Linear(100, 200), nn.ReLU(), nn.Linear(200, outputs))

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        so_far = self.head(self.gru(x, mask))
        last = mask & (mask.long().cumsum(1) == mask.sum(1, keepdim=True))
        verdicts = so_far[:, :, 0].sigmoid()
        raised = verdicts - functional.pad(verdicts, (1, 0))[:, :-1]
        return (so_far * last[:, :, None]).sum(1), shares(raised, mask)
