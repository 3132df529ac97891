"""What the cascade needs of a network."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from models.arrays import Floats, Ints, Mask
from models.lexicon import Lexicon


class Answers(NamedTuple):
    """A row for each window."""

    logits: Floats
    weights: Floats
    """Each word's attention, and -1 behind the window's end."""
    details: Callable[[Mask], Floats]
    """Runs the later stages where asked: three category logits and the implicit logit."""


class Engine(Protocol):
    """Judges windows of words. Its answer for one never depends on another."""

    lexicon: Lexicon
    glance: int | None
    """The size of a second, short kind of window over long posts, if it needs one."""
    batch_size: int
    """As many posts as it judges in a moment that a stream can wait for."""

    def meet(self, words: Sequence[str], first_new: int) -> None:
        """Learn the words that the numbers stand for; those from `first_new` on are new."""

    def judge(self, numbers: Ints, starts: Ints, lengths: Ints) -> Answers:
        """Answer the windows that lie at these places of the words' `numbers`."""
