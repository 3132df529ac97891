"""Whether a post is German. Only a confident detection of another language says no."""

from collections.abc import Sequence

import numpy as np
import pycld2

from models.arrays import Ints
from models.traits import CONTENT, GERMAN, NOT_LATIN, count

_FEWEST_WORDS = 4
"""A shorter post in Latin letters says too little about its language."""

_GERMAN_OR_UNKNOWN = ("de", "lb", "un")


def are_german(texts: Sequence[str], traits: Ints, lengths: Ints) -> list[bool]:
    words, markers, foreign = (count(traits, t, lengths) for t in (CONTENT, GERMAN, NOT_LATIN))
    doubtful = (markers * 8 < words) & ((words >= _FEWEST_WORDS) | (foreign * 2 > words))
    german = [True] * len(texts)
    for post in np.flatnonzero(doubtful).tolist():
        prose = [c for c in texts[post].split() if c[0] not in "@#" and "://" not in c]
        german[post] = _sounds_german(" ".join(filter(str.isprintable, prose)))
    return german


def _sounds_german(text: str) -> bool:
    try:
        reliable, _, languages = pycld2.detect(text[:2000], isPlainText=True)
    except pycld2.error:
        return True
    return not reliable or languages[0][1] in _GERMAN_OR_UNKNOWN or languages[1][1] == "de"
