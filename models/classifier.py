"""The cascade: every post is scored, and offensive ones go on to the later stages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from models import windows
from models.bundle import Bundle, open_bundle
from models.cache import EmbeddingStore, SharedCache
from models.decision import Decision, Scores
from models.engine import Engine
from models.errors import TonfallError, needs_extra
from models.onnx_engine import OnnxEngine
from models.reader import CONTENT, JUDGED, Reader, count
from models.styles import STYLES
from models.vectors import Floats, Ints
from models.verdict import CATEGORIES, Highlight, Verdict

MOST_HIGHLIGHTS = 5
LIGHTEST_HIGHLIGHT = 0.08
"""Lighter words are left out, except for a post's heaviest."""

# These three bound memory: the in-process cache starts afresh when it outgrows the first two.
_MOST_CHUNKS, _MOST_WORDS = 300_000, 150_000
_CHARACTERS_AT_ONCE = 700_000
_WORDS_A_PASS = 3000


class Classifier:
    """Judges texts with one bundle. It is not safe to share between threads."""

    def __init__(
        self,
        model: str | Path = "fast",
        *,
        threshold: float | None = None,
        store: EmbeddingStore | None = None,
        base_model: str | None = None,
    ) -> None:
        self.bundle = open_bundle(model)
        self._cache = SharedCache(self.bundle.hash, store)
        self._engine = _engine(self.bundle, self._cache, base_model)
        self.decision = Decision(**self.bundle.manifest["decision"])
        if threshold is not None:
            self.decision = replace(self.decision, threshold=threshold)
        self.batch_size = self._engine.batch_size
        self._reader = self._new_reader()

    @property
    def lookups(self) -> Counter[str]:
        """Embeddings used so far, by the cache tier that had them."""
        return self._cache.lookups

    def classify(self, texts: Sequence[str], all_stages: bool = False) -> list[Verdict]:
        """One verdict a text. `all_stages` runs the later stages on harmless texts too."""
        return [verdict for part in _parts(texts) for verdict in self._classify(part, all_stages)]

    def attention(self, texts: Sequence[str]) -> Iterator[tuple[str, float]]:
        """Every word of the texts, as the network reads it, with its attention."""
        for part in _parts(texts):
            numbers, _, _, cut, starts = self._read(part)
            weights = self._run(numbers, starts, cut, False)[1]
            for start, length, row in zip(starts, cut.length, weights.tolist(), strict=True):
                words = [self._reader.words[number] for number in numbers[start : start + length]]
                yield from zip(words, row, strict=False)

    def _new_reader(self) -> Reader:
        return Reader(self._engine.lexicon, STYLES[self.bundle.manifest["style"]])

    def _read(self, texts: Sequence[str]) -> tuple[Ints, Ints, Ints, windows.Windows, Ints]:
        """The words' numbers and traits, the texts' lengths, the windows and their starts."""
        if len(self._reader) > _MOST_CHUNKS or len(self._reader.words) > _MOST_WORDS:
            self._reader = self._new_reader()
        first_new = len(self._reader.words)
        numbers, lengths = self._reader.read(texts)
        self._engine.meet(self._reader.words, first_new)
        traits = self._reader.traits(numbers)
        cut = windows.cut(lengths * (count(traits, JUDGED, lengths) > 0), self._engine.glance)
        return numbers, traits, lengths, cut, (np.cumsum(lengths) - lengths)[cut.post] + cut.offset

    def _classify(self, texts: Sequence[str], all_stages: bool) -> list[Verdict]:
        decision = self.decision
        numbers, traits, lengths, cut, starts = self._read(texts)
        german = self._reader.german(texts, traits, lengths)
        scores, weights, details = self._run(numbers, starts, cut, all_stages)
        best = windows.deciding(cut, scores)

        verdicts = [_EMPTY] * len(texts)
        for post, score in zip(cut.post[best].tolist(), scores[best].tolist(), strict=True):
            verdicts[post] = Verdict(german[post], "OTHER", score)

        later = best if all_stages else best[scores[best] >= decision.threshold]
        places = np.minimum(starts[later, None] + np.arange(windows.WINDOW), len(traits) - 1)
        attention = np.where(traits[places] & CONTENT, weights[later], -1)
        heaviest = np.argsort(-attention, axis=1, kind="stable")[:, :MOST_HIGHLIGHTS]
        for post, positions, heavy, stages in zip(
            cut.post[later].tolist(),
            (heaviest + cut.offset[later, None]).tolist(),
            np.take_along_axis(attention, heaviest, 1).astype(float).round(4).tolist(),
            self._later_stages(details[later]),
            strict=True,
        ):
            score = verdicts[post].score
            offensive = score is not None and score >= decision.threshold
            highlights = self._highlights(texts[post], positions, heavy) if offensive else ()
            label = "OFFENSE" if offensive else "OTHER"
            verdicts[post] = Verdict._make((german[post], label, score, *stages, highlights))
        return verdicts

    def _run(
        self, numbers: Ints, starts: Ints, cut: windows.Windows, all_stages: bool
    ) -> tuple[Scores, Floats, Floats]:
        """Each window's score and attention, and the later logits of those that need them."""
        logits = np.zeros(len(starts), np.float32)
        weights = np.full((len(starts), windows.WINDOW), -1, np.float32)
        rows_carried = []
        for rows, length in _passes(cut.length):
            words = numbers[starts[rows, None] + np.arange(length)]
            logits[rows], weights[rows, :length], carried = self._engine.offense(words)
            rows_carried.append((rows, carried))
        scores = self.decision.offense(logits, cut.handicap)
        wanted = (scores >= self.decision.threshold) | all_stages
        details = np.zeros((len(starts), 4), np.float32)
        for rows, carried in rows_carried:
            if (picked := wanted[rows]).any():
                details[rows[picked]] = self._engine.details(carried[picked])
        return scores, weights, details

    def _later_stages(self, logits: Floats) -> Iterator[tuple[Any, ...]]:
        decision = self.decision
        categories, implicit = decision.details(logits)
        for shares, score in zip(categories.tolist(), implicit.tolist(), strict=True):
            category = (
                CATEGORIES[shares.index(max(shares))],
                dict(zip(CATEGORIES, shares, strict=True)),
            )
            explicitness = "IMPLICIT" if score >= decision.implicit_threshold else "EXPLICIT", score
            yield (
                *(category if decision.has_category else (None, None)),
                *(explicitness if decision.has_implicit else (None, None)),
            )

    def _highlights(
        self, text: str, positions: list[int], weights: list[float]
    ) -> tuple[Highlight, ...]:
        if weights[0] < 0:
            return ()
        kept = 1 + sum(weight >= LIGHTEST_HIGHLIGHT for weight in weights[1:])
        return tuple(
            {"start": start, "end": end, "text": text[start:end], "weight": weight}
            for (start, end), weight in zip(
                self._reader.spans(text, positions[:kept]), weights, strict=False
            )
        )


_EMPTY = Verdict(german=True)


def _engine(bundle: Bundle, cache: SharedCache, base_model: str | None) -> Engine:
    kind = bundle.manifest["kind"]
    if kind == "onnx":
        return OnnxEngine(bundle, cache)
    if kind != "bert":
        raise TonfallError(f"{bundle.folder} holds {kind}, not a model: use fast or accurate.")
    with needs_extra("accurate"):
        from models.bert_engine import BertEngine
    return BertEngine(bundle, cache, base_model)


def _parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """The texts in runs of bounded size."""
    blocks = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts))) // _CHARACTERS_AT_ONCE
    starts = np.flatnonzero(np.diff(blocks, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=False):
        yield texts[start:end]


def _passes(lengths: Ints) -> Iterator[tuple[Ints, int]]:
    """Windows of equal length, as many as one pass takes."""
    for length in np.unique(lengths).tolist():
        rows, step = np.flatnonzero(lengths == length), _WORDS_A_PASS // length
        for start in range(0, len(rows), step):
            yield rows[start : start + step], length
