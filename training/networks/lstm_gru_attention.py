import torch
from torch import Tensor, nn

from training.networks.parts import (
    Attention,
    Network,
    Recurrent,
    SpatialDropout,
    max_pool,
    mean_pool,
)


class LstmGruAttention(Network):
    """A BiLSTM and a BiGRU side by side, each under attention, with the GRU pooled as well."""

    paper = "rgcl"
    epochs = 5

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__(width, outputs)
        self.dropout = SpatialDropout(0.1)
        self.lstm = Recurrent(nn.LSTM, width, 40, both=True)
        self.gru = Recurrent(nn.GRU, width, 40, both=True)
        self.lstm_attention, self.gru_attention = Attention(80), Attention(80)
        self.head = nn.Sequential(
            nn.Linear(320, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, outputs)
        )

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        x = self.dropout(x)
        states = self.gru(x, mask)
        lstm, lstm_weights = self.lstm_attention(self.lstm(x, mask), mask)
        gru, gru_weights = self.gru_attention(states, mask)
        joined = torch.cat([lstm, gru, mean_pool(states, mask), max_pool(states, mask)], 1)
        return self.head(joined), (lstm_weights + gru_weights) / 2
