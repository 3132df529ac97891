"""A batch of texts to one array of word numbers, and a word's number back to its place."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from models.language import FEWEST_WORDS, GERMAN_MARKERS, sounds_german
from models.letters import fold
from models.lexicon import Lexicon
from models.styles import Style
from models.tokens import PLACEHOLDERS, chunks, is_content, split
from models.vectors import Ints

JUDGED, CONTENT, GERMAN, NOT_LATIN = 1, 2, 4, 8
_LONGEST_KEPT_CHUNK = 40


class Reader(dict[str, bytes]):
    """Maps each chunk met so far to its words' numbers, packed as 32-bit integers."""

    def __init__(self, lexicon: Lexicon, style: Style) -> None:
        self._lexicon, self._style = lexicon, style
        self._numbers: dict[str, bytes] = {}
        self._traits = bytearray()
        self.words: list[str] = []

    def __missing__(self, chunk: str) -> bytes:
        packed = b""
        for token, _, _ in split(chunk):
            if word := self._style(self._lexicon, token):
                number = self._numbers.get(word) or self._add(word)
                packed = packed + number if packed else number
        if len(chunk) <= _LONGEST_KEPT_CHUNK and not chunk.startswith("https://"):
            self[chunk] = packed
        return packed

    def _add(self, word: str) -> bytes:
        number = self._numbers[word] = len(self.words).to_bytes(4, "little")
        self.words.append(word)
        if is_content(word):
            foreign = word[0] > "\u036f" and word.isalpha()
            traits = (
                JUDGED | CONTENT | GERMAN * (fold(word) in GERMAN_MARKERS) | NOT_LATIN * foreign
            )
        else:
            traits = JUDGED * (word not in PLACEHOLDERS)
        self._traits.append(traits)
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
        starts, at = [], 0
        for part in parts[: bisect_right(ends, 4 * max(positions)) + 1]:
            starts.append(at := text.index(part, at))
            at += len(part)
        spans = []
        for position in positions:
            index = bisect_right(ends, 4 * position)
            tokens = split(parts[index])
            before = ends[index - 1] // 4 if index else 0
            if len(tokens) != ends[index] // 4 - before:
                tokens = [token for token in tokens if self._style(self._lexicon, token[0])]
            _, start, end = tokens[position - before]
            spans.append((starts[index] + start, starts[index] + end))
        return spans


def count(traits: Ints, trait: int, lengths: Ints) -> Ints:
    """For each text, how many of its words have the trait."""
    counts = np.zeros(len(lengths), np.intp)
    filled = lengths > 0
    starts = (np.cumsum(lengths) - lengths)[filled]
    counts[filled] = np.add.reduceat(traits & trait, starts, dtype=np.intp) // trait
    return counts
