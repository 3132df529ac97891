"""The papers' networks by name. A new one is a file in this folder and a line here."""

from training.networks.cnn2d import Cnn2d
from training.networks.gru import Gru
from training.networks.gru_attention import GruAttention
from training.networks.gru_capsule import GruCapsule
from training.networks.lstm_capsule_attention import LstmCapsuleAttention
from training.networks.lstm_gru_attention import LstmGruAttention
from training.networks.parts import Network
from training.networks.pooled_gru import PooledGru

NETWORKS: dict[str, type[Network]] = {
    "gru": Gru,
    "gru-attention": GruAttention,
    "pooled-gru": PooledGru,
    "lstm-gru-attention": LstmGruAttention,
    "cnn2d": Cnn2d,
    "gru-capsule": GruCapsule,
    "lstm-capsule-attention": LstmCapsuleAttention,
}
