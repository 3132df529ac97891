"""A batch of texts to one array of word numbers, and a word's number back to its place."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from models.language import FEWEST_WORDS, GERMAN_MARKERS, sounds_german
from models.lexicon import Lexicon
from models.styles import Style
from models.tokens import PLACEHOLDERS, chunks, is_content, pieces, split
from models.vectors import Ints

JUDGED, CONTENT, GERMAN, NOT_LATIN = 1, 2, 4, 8
_LONGEST_KEPT_CHUNK = 40
_LINK = "https://"
"""Stands for every link: they all read alike, and hardly one comes twice."""


class Reader(dict[str, bytes]):
    """Maps each chunk met so far to its words' numbers, packed as 32-bit integers."""

    def __init__(self, lexicon: Lexicon, style: Style) -> None:
        self._lexicon, self._style = lexicon, style
        self._numbers: dict[str, bytes] = {}
        self._traits = bytearray()
        self.words: list[str] = []

    def __missing__(self, chunk: str) -> bytes:
        if chunk.startswith(_LINK) and chunk != _LINK:
            return self[_LINK]
        if len(parts := pieces(chunk)) > 1:
            numbers = [*map(self.__getitem__, parts)]
        else:
            numbers = []
            for token, _, _ in split(chunk):
                if word := self._style(self._lexicon, token):
                    numbers.append(self._numbers.get(word) or self._add(word))
        packed = b"".join(numbers)
        if len(chunk) <= _LONGEST_KEPT_CHUNK and ("://" not in chunk or chunk == _LINK):
            self[chunk] = packed
        return packed

    def _add(self, word: str) -> bytes:
        number = self._numbers[word] = len(self.words).to_bytes(4, "little")
        self.words.append(word)
        if word.isalpha():
            language = GERMAN if word.lower() in GERMAN_MARKERS else NOT_LATIN * (word > "\u036f")
            self._traits.append(JUDGED | CONTENT | language)
        else:
            self._traits.append(JUDGED * (word not in PLACEHOLDERS) | CONTENT * is_content(word))
        return number

    def read(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """All the texts' word numbers end to end, and how many each text has."""
        lookup, join = self.__getitem__, b"".join
        packed = [join(map(lookup, chunks(text))) for text in texts]
        lengths = np.fromiter(map(len, packed), np.intp, len(packed)) // 4
        return np.frombuffer(join(packed), "<i4"), lengths

    def traits(self, numbers: Ints) -> Ints:
        return np.frombuffer(self._traits, np.uint8)[numbers]

    def german(self, texts: Sequence[str], traits: Ints, lengths: Ints) -> list[bool]:
        words, markers, foreign = (count(traits, t, lengths) for t in (CONTENT, GERMAN, NOT_LATIN))
        doubtful = (markers * 8 < words) & ((words >= FEWEST_WORDS) | (foreign * 2 > words))
        german = [True] * len(texts)
        for post in np.flatnonzero(doubtful).tolist():
            prose = [c for c in texts[post].split() if c[0] not in "@#" and "://" not in c]
            german[post] = sounds_german(" ".join(filter(str.isprintable, prose)))
        return german

    def spans(self, text: str, positions: Sequence[int]) -> list[tuple[int, int]]:
        """Where in `text` the words at these positions stand."""
        parts = chunks(text)
        ends = list(accumulate(map(len, map(self.__getitem__, parts))))
        spans = []
        for position in positions:
            index = bisect_right(ends, 4 * position)
            start, part = _start(text, parts, index), parts[index]
            if part.isalpha() and part.isascii():
                spans.append((start, start + len(part)))
                continue
            tokens = split(part)
            before = ends[index - 1] // 4 if index else 0
            if len(tokens) != ends[index] // 4 - before:
                tokens = [token for token in tokens if self._style(self._lexicon, token[0])]
            _, left, right = tokens[position - before]
            spans.append((start + left, start + right))
        return spans


def _start(text: str, parts: list[str], index: int) -> int:
    """Where a chunk starts. If it occurs twice, count what stands before it."""
    if (start := text.find(parts[index])) == text.rfind(parts[index]):
        return start
    words_before = len(" ".join(parts[:index]).split())
    return len(text) - len(text.split(None, words_before)[-1])


def count(traits: Ints, trait: int, lengths: Ints) -> Ints:
    """For each text, how many of its words have the trait."""
    counts = np.zeros(len(lengths), np.intp)
    filled = lengths > 0
    starts = (np.cumsum(lengths) - lengths)[filled]
    counts[filled] = np.add.reduceat(traits & trait, starts, dtype=np.intp) // trait
    return counts
