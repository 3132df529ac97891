"""The cascade: every post is scored, and offensive ones go on to the later stages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models import windows
from models.arrays import Floats, Ints, Mask, ranges
from models.bundle import Bundle, open_bundle
from models.cache import EmbeddingStore, SharedCache
from models.decision import Decision
from models.engine import Engine
from models.errors import TonfallError, needs_extra
from models.highlights import heaviest
from models.language import are_german
from models.onnx_engine import OnnxEngine
from models.pair_engine import PairEngine, bert_share
from models.reader import Reader, Reading
from models.traits import JUDGED, count
from models.verdict import CATEGORIES, Verdict

_CHARACTERS_AT_ONCE = 700_000
"""Bounds the memory that one call takes."""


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
        self._reader = Reader(self._engine.lexicon, self.bundle.manifest["style"])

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
            reading, _, cut = self._read(part)
            weights = self._engine.judge(reading.numbers, cut.start, cut.length).weights
            numbers = reading.numbers[ranges(cut.start, cut.length)].tolist()
            words = map(self._reader.words.__getitem__, numbers)
            yield from zip(words, weights[weights >= 0].tolist(), strict=True)

    def _read(self, texts: Sequence[str]) -> tuple[Reading, Ints, windows.Windows]:
        """The words, their traits, and the windows of the texts that have something to judge."""
        self._reader.make_room()
        first_new = len(self._reader.words)
        reading = self._reader.read(texts)
        self._engine.meet(self._reader.words, first_new)
        traits = self._reader.traits(reading.numbers)
        judged = count(traits, JUDGED, reading.lengths) > 0
        return reading, traits, windows.cut(reading.lengths, judged, self._engine.glance)

    def _classify(self, texts: Sequence[str], all_stages: bool) -> list[Verdict]:
        reading, traits, cut = self._read(texts)
        answers = self._engine.judge(reading.numbers, cut.start, cut.length)
        scores = self.decision.offense(answers.logits, cut.handicap)
        best = np.zeros(len(scores), bool)
        best[windows.deciding(cut, scores)] = True
        flagged = best & (scores >= self.decision.threshold)
        later = best if all_stages else flagged

        german = are_german(texts, traits, reading.lengths)
        verdicts = [_EMPTY] * len(texts)
        for post, score in zip(*_lists(best & ~later, cut.post, scores), strict=True):
            verdicts[post] = _verdict((german[post], "OTHER", score, None, None, None, None, ()))
        for post, score, offensive, stages, highlights in zip(
            *_lists(later, cut.post, scores, flagged),
            self._later_stages(answers.details(later)[later]),
            heaviest(
                [texts[post] for post in cut.post[later].tolist()],
                reading,
                traits,
                cut.start[later],
                answers.weights[later],
            ),
            strict=True,
        ):
            label, shown = ("OFFENSE", highlights) if offensive else ("OTHER", ())
            verdicts[post] = _verdict((german[post], label, score, *stages, shown))
        return verdicts

    def _later_stages(self, logits: Floats) -> Iterator[tuple[Any, ...]]:
        decision = self.decision
        categories, implicit = decision.details(logits)
        columns: list[Iterable[Any]] = [[None] * len(logits)] * 4
        if decision.has_category:
            columns[0] = map(CATEGORIES.__getitem__, categories.argmax(1).tolist())
            columns[1] = (dict(zip(CATEGORIES, row, strict=True)) for row in categories.tolist())
        if decision.has_implicit:
            is_implicit = (implicit >= decision.implicit_threshold).tolist()
            columns[2:] = map(("EXPLICIT", "IMPLICIT").__getitem__, is_implicit), implicit.tolist()
        return zip(*columns, strict=True)


_EMPTY = Verdict(german=True)
_verdict = partial(tuple.__new__, Verdict)  # skips the Python-level constructor


def _lists(rows: Mask, *columns: NDArray[Any]) -> list[list[Any]]:
    return [column[rows].tolist() for column in columns]


def _engine(bundle: Bundle, cache: SharedCache, base_model: str | None) -> Engine:
    kind = bundle.manifest["kind"]
    if kind == "onnx":
        return OnnxEngine(bundle, cache)
    if kind not in ("bert", "pair"):
        raise TonfallError(f"{bundle.folder} holds {kind}, not a model: use fast or accurate.")
    with needs_extra("accurate"):
        from models.bert_engine import BertEngine
    bert = BertEngine(bundle, cache, base_model)
    if kind == "bert":
        return bert
    # Redis would save the small network nothing.
    return PairEngine(bert, OnnxEngine(bundle, SharedCache(bundle.hash, None)), bert_share(bundle))


def _parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """The texts in runs of bounded size."""
    blocks = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts))) // _CHARACTERS_AT_ONCE
    starts = np.flatnonzero(np.diff(blocks, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=False):
        yield texts[start:end]
