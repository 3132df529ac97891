"""What the cascade needs of a network."""

from collections.abc import Sequence
from typing import Protocol

from models.lexicon import Lexicon
from models.vectors import Floats, Ints


class Engine(Protocol):
    """Runs windows of one length, so that no padding exists. A row never depends on another."""

    lexicon: Lexicon
    glance: int | None
    """The size of a second, short kind of window over long posts, if it needs one."""
    batch_size: int
    """As many posts as it judges in a moment that a stream can wait for."""

    def meet(self, words: Sequence[str], first_new: int) -> None:
        """Learn the words that the numbers stand for; those from `first_new` on are new."""

    def offense(self, numbers: Ints) -> tuple[Floats, Floats, Floats]:
        """For each row of word numbers: the logit, the attention, and what `details` needs."""

    def details(self, carried: Floats) -> Floats:
        """Three category logits and the implicit logit."""
