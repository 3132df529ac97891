"""`accurate`: BERT, and beside it a small network that knows the words of German tweets."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats, Ints
from models.bundle import Bundle
from models.engine import Answers, Engine


def bert_share(bundle: Bundle) -> float:
    return float(bundle.manifest.get("bert_share", 0.5))


def blend(bert: Floats, small: Floats, share: float) -> Floats:
    return np.float32(share) * bert + np.float32(1 - share) * small


class PairEngine:
    """Blends the two networks' logits. The highlights are BERT's."""

    def __init__(self, bert: Engine, small: Engine, share: float) -> None:
        self.bert, self._small, self._share = bert, small, share
        self.lexicon, self.glance, self.batch_size = bert.lexicon, small.glance, bert.batch_size
        self._folded: list[str] = []

    def meet(self, words: Sequence[str], first_new: int) -> None:
        self._folded[first_new:] = map(self.lexicon.read, words[first_new:])
        self.bert.meet(words, first_new)
        self._small.meet(self._folded, first_new)

    def judge(self, numbers: Ints, starts: Ints, lengths: Ints) -> Answers:
        one, other = (part.judge(numbers, starts, lengths) for part in (self.bert, self._small))
        return Answers(
            blend(one.logits, other.logits, self._share),
            one.weights,
            lambda wanted: blend(one.details(wanted), other.details(wanted), self._share),
        )
