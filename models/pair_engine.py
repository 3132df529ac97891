"""`accurate`: BERT, and beside it a small network that knows the words of German tweets."""

from collections.abc import Sequence

from models.arrays import Ints
from models.engine import Answers, Engine


class PairEngine:
    """Averages the two networks' logits. The highlights are BERT's."""

    def __init__(self, bert: Engine, small: Engine) -> None:
        self.bert, self._small = bert, small
        self.lexicon, self.glance, self.batch_size = bert.lexicon, small.glance, bert.batch_size
        self._folded: list[str] = []

    def meet(self, words: Sequence[str], first_new: int) -> None:
        self._folded[first_new:] = map(self.lexicon.read, words[first_new:])
        self.bert.meet(words, first_new)
        self._small.meet(self._folded, first_new)

    def judge(self, numbers: Ints, starts: Ints, lengths: Ints) -> Answers:
        one, other = (part.judge(numbers, starts, lengths) for part in (self.bert, self._small))
        return Answers(
            (one.logits + other.logits) / 2,
            one.weights,
            lambda wanted: (one.details(wanted) + other.details(wanted)) / 2,
        )
