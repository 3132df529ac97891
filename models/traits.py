"""What is true of a word wherever it stands, as bits."""

import numpy as np

from models.arrays import Ints, firsts
from models.letters import fold
from models.tokens import PLACEHOLDERS, is_content

JUDGED, CONTENT, GERMAN, NOT_LATIN = 1, 2, 4, 8

# Common in German or its dialects, and rare elsewhere. They spare most posts the detector.
_MARKERS = """
der das und ist nicht ich ein eine einen einem einer auf mit sich auch für von zu zum
zur wie aber wenn noch nur oder wird werden sind sie wir ihr bist sein aus bei nach über
dass dem vom schon mehr jetzt sehr haben habe hab kann muss mich dich mir euch uns diese
dieser keine kein doch immer wieder gibt geht gegen durch warum weil wurde gut danke
isch nöd ned nix scho hoid oida hoit heit mia oba jetz ebbes gsi gsii hüt öppis chli gaht
nüt gäll gell ick icke ooch nich nüscht koa gscheid wos
"""
_GERMAN_MARKERS = frozenset(_MARKERS.split() + fold(_MARKERS).split())


def traits_of(word: str) -> int:
    if word.isalpha():
        language = GERMAN if word.lower() in _GERMAN_MARKERS else NOT_LATIN * (word > "\u036f")
        return JUDGED | CONTENT | language
    return JUDGED * (word not in PLACEHOLDERS) | CONTENT * is_content(word)


def count(traits: Ints, trait: int, lengths: Ints) -> Ints:
    """For each text, how many of its words have the trait."""
    counts = np.zeros(len(lengths), np.intp)
    filled = lengths > 0
    sums = np.add.reduceat(traits & trait, firsts(lengths)[filled], dtype=np.intp)
    counts[filled] = sums // trait
    return counts
