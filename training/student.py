"""The small network: one trunk for all three stages, with most of the work done per word."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from models.arrays import Ints, firsts, ranges
from models.vectors import LENGTH, Vectors
from training.export import Cascade

_FEATURES, _HEADS = 32, 3


class Student(Cascade):
    """A per-word MLP, a convolution over three words, and attention.

    The first attention head scores each word alone, and that score feeds the offense logit
    directly. So its weights, which become the highlights, point at what moved the verdict.
    """

    def __init__(self, width: int, recurrent: bool = False) -> None:
        """`recurrent` puts a BiLSTM in the convolution's place, as in bundles of release 0.1."""
        super().__init__()
        self.per_word = nn.Sequential(nn.Linear(width, 256), nn.ReLU(), nn.Linear(256, _FEATURES))
        self.dropout = nn.Dropout(0.25)
        self.lstm = nn.LSTM(_FEATURES, _FEATURES // 2, bidirectional=True) if recurrent else None
        self.neighbours = None if recurrent else nn.Linear(3 * _FEATURES, _FEATURES)
        self.in_context = nn.Linear(_FEATURES, _HEADS, bias=recurrent)
        self.trunk = nn.Sequential(nn.Linear((_HEADS + 1) * 2 * _FEATURES, 64), nn.ReLU())
        self.offense_head, self.details_head = nn.Linear(64, 1), nn.Linear(64, 4)

    def words(self, vectors: Tensor) -> Tensor:
        """A word's features. The first is its own attention score."""
        features: Tensor = self.per_word(self.dropout(vectors))
        return features

    def offense(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states = self._states(features)
        scores = torch.cat([features[:, :, :1], self.in_context(states)], 2).transpose(1, 2)
        weights = scores.softmax(2)
        pooled = torch.cat([weights @ states, weights @ features], 2).flatten(1)
        carried = self.trunk(self.dropout(pooled))
        logit = self.offense_head(carried)[:, 0] + 0.5 * self.words_alone(features)
        return logit, weights[:, 0], carried

    def _states(self, features: Tensor) -> Any:
        if self.lstm:
            return self.lstm(features.transpose(0, 1))[0].transpose(0, 1)
        assert self.neighbours
        edge = torch.zeros_like(features[:, :1])
        padded = torch.cat([edge, features, edge], 1)
        return self.neighbours(torch.cat([padded[:, :-2], features, padded[:, 2:]], 2)).relu()

    def details(self, carried: Tensor) -> Tensor:
        logits: Tensor = self.details_head(carried)
        return logits

    @staticmethod
    def words_alone(features: Tensor) -> Tensor:
        """The offense logit that the words give without their context."""
        scores = features[:, :, :1]
        # A product, not a sum: onnxruntime's sums round by where a row lies in memory.
        return (scores.transpose(1, 2).softmax(2) @ scores)[:, 0, 0]


class TunedVectors(nn.Module):
    """The vectors of the training words, plus a learned change to each character n-gram."""

    def __init__(self, vectors: Vectors, words: Sequence[str]) -> None:
        super().__init__()
        self._vectors = vectors
        self.base = nn.Parameter(self._start(words), requires_grad=False)
        self._tunable = len(vectors.ngram_table) > 0
        if self._tunable:
            self.change = nn.Embedding(len(vectors.ngram_table), vectors.width, sparse=True)
            nn.init.zeros_(self.change.weight)
            self._buckets, self._counts = vectors.ngrams(words)
            self._starts = firsts(self._counts)

    def _start(self, words: Sequence[str]) -> Tensor:
        """An unknown word starts as its n-grams' plain mean, which is what serving changes."""
        known = np.array([[word in self._vectors.lexicon.rows] for word in words])
        return torch.from_numpy(
            np.where(known, self._vectors.embed(words), self._vectors.raw(words))
        )

    def forward(self, numbers: Ints) -> Tensor:
        if not self._tunable:
            return self.base[numbers]
        counts = self._counts[numbers]
        change = self._mean(self._buckets[ranges(self._starts[numbers], counts)], counts)
        return LENGTH * nn.functional.normalize(self.base[numbers] + change)

    def _mean(self, buckets: Ints, counts: Ints) -> Tensor:
        distinct, places = np.unique(buckets, return_inverse=True)
        rows, places_on, offsets = (
            torch.from_numpy(part.astype(np.int64)).to(self.base.device)
            for part in (distinct, places, firsts(counts))
        )
        return nn.functional.embedding_bag(places_on, self.change(rows), offsets)

    @torch.no_grad()
    def baked(self, student: Student) -> Vectors:
        """Vectors with the change built in.

        Words that the network finds offensive come first: people mask those, so `Sch***` should
        be read as one of them and not as `schnell`.
        """
        old, lexicon = self._vectors, self._vectors.lexicon
        words = torch.from_numpy(old.embed(lexicon.words)).to(self.base.device)
        ngrams = old.ngram_table * np.float32(old.ngram_scale)
        if self._tunable:
            words = LENGTH * nn.functional.normalize(words + self._mean(*old.ngrams(lexicon.words)))
            ngrams += self.change.weight.cpu().numpy()
        ranks = np.arange(len(words))
        alarming = student.words(words)[:, 0].sigmoid().cpu().numpy()
        order = np.argsort(-(alarming**2 + 1e-3) / np.sqrt(ranks + 100), kind="stable")
        spellings = [lexicon.spellings[row] for row in order]
        return Vectors.quantize(spellings, words.cpu().numpy()[order], ngrams, old.ngram_sizes)
