"""The small networks, run by onnxruntime on one core."""

from collections.abc import Iterator, Sequence

import numpy as np
import onnxruntime

from models.arrays import Floats, Ints, Mask
from models.bundle import Bundle
from models.cache import SharedCache
from models.engine import Answers
from models.vectors import Vectors
from models.windows import WINDOW

_WORDS_A_PASS = 3000
"""Keeps a pass's work in the processor's cache, and onnxruntime's memory small."""


class _Graph:
    def __init__(self, bundle: Bundle, name: str) -> None:
        options = onnxruntime.SessionOptions()
        # More threads spin while they wait, which costs more CPU than it saves.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            bundle.folder / f"{name}.onnx", options, ["CPUExecutionProvider"]
        )
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, rows: Floats) -> list[Floats]:
        if len(rows) == 1:
            # A single row takes another kernel, which rounds differently.
            return [output[:1] for output in self(np.concatenate([rows, rows]))]
        return list(self._session.run(self._outputs, {"rows": rows}))


class OnnxEngine:
    """Keeps each distinct word's features, so a word costs one table row after its first use."""

    batch_size = 3000
    glance: int | None = 6  # among more harmless words, a small network overlooks one insult

    def __init__(self, bundle: Bundle, cache: SharedCache) -> None:
        self._vectors = Vectors.load(bundle.folder, bundle.manifest["vectors"])
        self._words, self._offense, self._details = (
            _Graph(bundle, name) for name in ("words", "offense", "details")
        )
        self._cache = cache
        self._features = self._compute(["a"])
        self.lexicon = self._vectors.lexicon

    def _compute(self, words: Sequence[str]) -> Floats:
        return self._words(self._vectors.embed(words))[0]

    def meet(self, words: Sequence[str], first_new: int) -> None:
        if len(words) > len(self._features):
            grown = np.empty((2 * len(words), self._features.shape[1]), np.float32)
            grown[:first_new] = self._features[:first_new]
            self._features = grown
        if first_new < len(words):
            self._features[first_new : len(words)] = self._cache.fetch(
                words[first_new:], self._compute_many
            )
        self._cache.lookups["memory"] -= len(words) - first_new

    def _compute_many(self, words: Sequence[str]) -> Floats:
        starts = range(0, len(words), _WORDS_A_PASS)
        return np.concatenate([self._compute(words[at : at + _WORDS_A_PASS]) for at in starts])

    def judge(self, numbers: Ints, starts: Ints, lengths: Ints) -> Answers:
        self._cache.lookups["memory"] += int(lengths.sum())
        logits = np.zeros(len(starts), np.float32)
        weights = np.full((len(starts), WINDOW), -1, np.float32)
        passes = []
        for rows, length in _passes(lengths):
            words = numbers.take(starts[rows, None] + np.arange(length))
            logits[rows], weights[rows, :length], carried = self._offense(
                self._features.take(words, axis=0)
            )
            passes.append((rows, carried))

        def details(wanted: Mask) -> Floats:
            found = np.zeros((len(starts), 4), np.float32)
            for rows, carried in passes:
                if (picked := wanted[rows]).any():
                    found[rows[picked]] = self._details(carried[picked])[0]
            return found

        return Answers(logits, weights, details)


def _passes(lengths: Ints) -> Iterator[tuple[Ints, int]]:
    """Windows of equal length, so that no padding exists, and as many as one pass takes."""
    for length in np.unique(lengths).tolist():
        rows, step = np.flatnonzero(lengths == length), _WORDS_A_PASS // length
        for start in range(0, len(rows), step):
            yield rows[start : start + step], length
