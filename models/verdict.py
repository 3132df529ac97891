"""What a model says of a post."""

from typing import Literal, NamedTuple, TypedDict

Category = Literal["PROFANITY", "INSULT", "ABUSE"]
CATEGORIES: tuple[Category, ...] = ("PROFANITY", "INSULT", "ABUSE")


class Highlight(TypedDict):
    """A word that the model attended to. `start` and `end` index the post in code points."""

    start: int
    end: int
    text: str
    weight: float


class Verdict(NamedTuple):
    """`label` is `None` where there is nothing to judge, and so is any stage that did not run."""

    german: bool
    label: Literal["OFFENSE", "OTHER"] | None = None
    score: float | None = None
    category: Category | None = None
    category_scores: dict[Category, float] | None = None
    explicitness: Literal["EXPLICIT", "IMPLICIT"] | None = None
    implicit_score: float | None = None
    highlights: tuple[Highlight, ...] = ()
