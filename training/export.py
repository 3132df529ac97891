"""A trained torch cascade to a bundle, and a bundle's weights back into torch."""

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from models.bundle import Bundle, write_bundle
from models.decision import Decision
from models.vectors import Vectors

WEIGHTS = "weights.npz"


class Cascade(nn.Module):
    """The three graphs of a bundle. They see windows of one length, without padding."""

    def words(self, vectors: Tensor) -> Tensor:
        """What can be worked out for a word alone, and so cached with it."""
        return vectors

    def offense(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logit, each word's weight, and what `details` needs."""
        raise NotImplementedError

    def details(self, carried: Tensor) -> Tensor:
        """Three category logits and the implicit logit."""
        raise NotImplementedError


class _Stage(nn.Module):
    def __init__(self, cascade: Cascade, name: str) -> None:
        super().__init__()
        self.cascade, self.name = cascade, name

    def forward(self, rows: Tensor) -> Any:
        return getattr(self.cascade, self.name)(rows)


def export(
    cascade: Cascade, vectors: Vectors, decision: Decision, facts: dict[str, Any], out: Path
) -> Bundle:
    """`facts` go into the manifest: at least `name`, `arch` and `style`."""

    def fill(folder: Path) -> dict[str, Any]:
        settings = write_network(cascade, vectors, folder)
        return {"kind": "onnx", **facts, "decision": asdict(decision), **settings}

    return write_bundle(out, fill)


def write_network(cascade: Cascade, vectors: Vectors, folder: Path) -> dict[str, Any]:
    """Write the graphs, weights and vectors, and return what the manifest must say of them."""
    cascade.cpu().eval()
    with torch.no_grad():
        features = cascade.words(torch.zeros(6, vectors.width)).reshape(2, 3, -1)
        carried = cascade.offense(features)[2]
    _write_graph(cascade, "words", torch.zeros(2, vectors.width), folder)
    _write_graph(cascade, "offense", features, folder)
    _write_graph(cascade, "details", carried, folder)
    weights: dict[str, Any] = {name: t.numpy() for name, t in cascade.state_dict().items()}
    np.savez(folder / WEIGHTS, **weights)
    return {"vectors": vectors.save(folder)}


def _write_graph(cascade: Cascade, name: str, sample: Tensor, folder: Path) -> None:
    path = folder / f"{name}.onnx"
    axes = dict(enumerate(["posts", "words"][: sample.dim() - 1]))
    # The tracing exporter keeps a GRU as one operator for any number of words.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Stage(cascade, name).eval(), (sample,), path, dynamo=False, opset_version=18,
            input_names=["rows"], dynamic_axes={"rows": axes},
        )  # fmt: skip
    onnx.checker.check_model(path)


def stored_weights(bundle: Bundle) -> dict[str, Tensor]:
    with np.load(bundle.folder / WEIGHTS) as saved:
        return {name: torch.from_numpy(saved[name]) for name in saved}
