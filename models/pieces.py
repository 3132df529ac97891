"""Cuts a whole batch of texts into pieces, with numpy.

A piece's tokens depend on nothing around it, so the slow work is done once per distinct piece.
White space ends a piece, and so does a change between letters and other signs, as in
`(Corona-Regeln),`. A chunk that may be a disguise, a name or a link stays whole.
"""

import os
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import Ints, Mask, ranges
from models.letters import DIAERESIS, PLAIN

_SPACE, _LETTER, _SIGN, _HASH, _LOWER, _STOP, _COLON, _ODD = (1 << bit for bit in range(8))
_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
"""Each character's kind, filled in when it first occurs."""

_GAP = "\n" * 8
"""Between texts. No rule looks further, so a text's pieces do not depend on its neighbours."""
_LINK = np.array([*map(ord, "https://")])
_SPACED = re.compile(r"(?<![\w@])(?<!\w[^\w\s])[^\W\d_]\.?(?: {1,2}[^\W_]\b\.?){2,}").match
# Drawn anew in each process, so that nobody can craft two pieces with one key.
_MULTIPLIERS = np.frombuffer(os.urandom(8 * 1024), np.uint64)


class Pieces(NamedTuple):
    text: str
    """The texts end to end."""
    text_starts: Ints
    bounds: Ints
    """Where each piece starts, then the end of the last. A piece includes the space behind it."""
    keys: NDArray[np.uint64]
    """Equal where pieces read alike. Other pieces share one less often than once in 2**43."""

    def strings(self, rows: Ints) -> list[str]:
        text, spans = self.text, (self.bounds[rows].tolist(), self.bounds[rows + 1].tolist())
        return [text[start:end].rstrip() for start, end in zip(*spans, strict=True)]


def cut(texts: Sequence[str]) -> Pieces:
    text = _GAP.join(["", *texts, ""])
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    kinds = _kinds(codes)
    letter, solid = _is(kinds, _LETTER), ~_is(kinds, _SPACE)
    singles = _singles_in_a_row(letter)
    _join_spaced(text, singles, solid)

    links = np.flatnonzero(codes == ord(":")) - 5
    links = links[(codes[links[:, None] + np.arange(8)] == _LINK).all(axis=1)]
    opens = solid & ~_before(solid)
    opens[links] = True  # a link may be glued to the word before it
    tag = _is(kinds, _HASH)
    starts = np.flatnonzero(opens | tag | solid & (letter != _before(letter)) & ~_before(tag))

    # `x.de` and `Sche!ße`, `Leser:in` and `:)`, `D*pp` and `@name`, `D.e.p.p`
    knots = _before(_is(kinds, _STOP)) & _is(kinds, _LOWER)
    knots = (knots | _before(_is(kinds, _COLON)) & solid) & ~opens | _is(kinds, _ODD)
    knots[singles] = True
    first = opens[starts]
    chunk = np.cumsum(first)
    whole = np.zeros(len(starts) + 1, bool)
    whole[chunk[np.searchsorted(starts, np.flatnonzero(knots), "right") - 1]] = True
    bounds = np.append(starts[first | ~whole[chunk]], len(codes))

    keys = _keys((codes + 1) * solid, bounds)
    keys[np.searchsorted(bounds, links)] = 1  # links all read alike, and hardly one comes twice
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    return Pieces(text, np.cumsum(lengths + len(_GAP)) - lengths, bounds, keys)


def _kind(char: str) -> int:
    plain = PLAIN[ord(char)]
    if char.isspace():
        return _SPACE
    if plain.isalnum():
        return _LETTER | _LOWER * plain[0].islower()
    if len(plain) != 1 or plain in "*@$€_/" + DIAERESIS:
        return _ODD
    return _SIGN | _HASH * (plain == "#") | _STOP * (plain in ".!") | _COLON * (plain in ":;<")


def _kinds(codes: Ints) -> NDArray[np.uint8]:
    kinds = _KINDS.take(codes)
    if not kinds.all():
        new = np.flatnonzero(kinds == 0)
        for code in set(codes[new].tolist()):
            _KINDS[code] = _kind(chr(code))
        kinds[new] = _KINDS[codes[new]]
    return kinds


def _is(kinds: NDArray[np.uint8], kind: int) -> Mask:
    return np.asarray(kinds & kind != 0)


def _before(mask: Mask) -> Mask:
    """For each character, what the mask says of the one before."""
    return np.concatenate([mask[:1], mask[:-1]])


def _singles_in_a_row(letter: Mask) -> Ints:
    """The places of lone letters that two more follow closely."""
    singles = np.flatnonzero(letter[1:-1] & ~(letter[:-2] | letter[2:])) + 1
    close = np.diff(singles) <= 4
    return singles[:-2][close[:-1] & close[1:]]


def _join_spaced(text: str, singles: Ints, solid: Mask) -> None:
    """Keep s p a c e d letters in one chunk."""
    end = 0
    for start in singles.tolist():
        if start >= end and (match := _SPACED(text, start)):
            end = match.end()
            solid[start:end] = True


def _keys(values: Ints, bounds: Ints) -> NDArray[np.uint64]:
    """Each piece's characters times the multiplier of their place, summed."""
    lengths = np.diff(bounds)
    terms = _MULTIPLIERS.take(ranges(np.zeros_like(lengths), lengths), mode="clip")
    terms *= values[bounds[0] :]
    keys = np.add.reduceat(terms, bounds[:-1] - bounds[0])
    long = np.flatnonzero(lengths > len(_MULTIPLIERS))  # these are read anew each time
    keys[long] = np.frombuffer(os.urandom(8 * len(long)), np.uint64)
    return keys
