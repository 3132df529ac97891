"""The words that a bundle knows, and the undoing of disguises against them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from models.letters import LOOK_ALIKES, fold

LONGEST_WORD = 60
"""Longer words keep their two ends, which bounds the cost of one token."""

_LEET = [str.maketrans("0134578@$€!", f"o{one}eastbasei") for one in "il"]
_INNER_LEET = re.compile(r"[a-z][0134578@$€!]{1,2}[a-z]")
_REPEATS = re.compile(r"(.)(?=\1)")
_STRETCHED = re.compile(r"([a-z])\1\1+")
_GENDERED = re.compile(r"\*(?:in|[ernms]|e[rn])$")
_STARS = re.compile(r"\*+")
_MOST_STARS = 10


class Lexicon:
    """Known words in their usual spelling. Earlier ones win where a disguise fits several."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self._lines = "\n".join(spellings)
        self.words = fold(self._lines).split("\n") if spellings else []
        self.rows = dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def spellings(self) -> list[str]:
        return self._lines.split("\n") if self.words else []

    def read(self, token: str) -> str:
        """The folded word that a token stands for."""
        word = fold(token)
        if word in self.rows:
            return word
        if word.isascii() and word.isalpha() and len(word) <= LONGEST_WORD:
            return self._unstretch(word)
        if word.isdigit():
            return "0"
        if len(word) > LONGEST_WORD:
            word = _STRETCHED.sub(r"\1\1\1", word)
        if len(word) > LONGEST_WORD:
            word = word[: LONGEST_WORD // 2] + word[-LONGEST_WORD // 2 :]
        if not word.isascii() and (latin := fold(token.translate(LOOK_ALIKES))) in self.rows:
            return latin
        if not word.isalpha() and len(word) > 2:
            word = self._unleet(word)
            if "*" in word:
                word = self._unmask(word)
        if len(word) < 5 and not word.isalpha() and word.isalnum() and word not in self.rows:
            return "0"  # a road, a platform or a model number: its n-grams would be noise
        return word if word in self.rows else self._unstretch(word) or "*"

    def spell(self, token: str) -> str:
        """The token as ordinary German would write it, for a model that reads case."""
        word = self.read(token)
        if word == "0":
            return token[:LONGEST_WORD]
        if word in self.rows:
            usual = self.spellings[self.rows[word]]
            return token if token[1:] == usual[1:] else usual
        if word != fold(token):
            return word.capitalize()
        return token.capitalize() if token.isupper() else token

    def _unleet(self, word: str) -> str:
        readings = [word.translate(table) for table in _LEET]
        # Three characters are as likely a road or a model number as a disguise.
        known = [reading for reading in readings if reading in self.rows and len(word) > 3]
        if known:
            return known[0]
        return readings[0] if _INNER_LEET.search(word) and len(word) > 4 else word

    def _unmask(self, word: str) -> str:
        word = word.replace("*innen", "innen")
        bare = word.replace("*", "")
        if bare == word or (_GENDERED.search(word) and (bare in self.rows or word[-3:] == "*in")):
            return bare
        if word.count("*") <= _MOST_STARS and len(_STARS.findall(word)) <= 3:
            parts = [re.escape(part) for part in word.split("*")]
            exact = "(?:ss|[aou]e|.)".join(parts)
            loose = ".{1,7}".join(re.escape(part) for part in _STARS.split(word))
            for pattern in (exact, loose):
                if match := re.search(f"\n({pattern})\n", self._by_initial.get(word[0], "")):
                    return match[1]
        return bare

    def _unstretch(self, word: str) -> str:
        if not _STRETCHED.search(word):
            return word
        doubled = _STRETCHED.sub(r"\1\1", word)
        single = _STRETCHED.sub(r"\1", word)
        known = [reading for reading in (single, doubled) if reading in self.rows]
        if not known:
            skeleton = _REPEATS.sub("", word)
            known = [w for w in (skeleton, self._with_repeats.get(skeleton, "")) if w in self.rows]
        return min(known, key=self.rows.__getitem__, default=single)

    @cached_property
    def _by_initial(self) -> dict[str, str]:
        groups = defaultdict(list)
        for word in filter(str.isalpha, self.words):
            groups[word[0]].append(word)
        return {initial: "\n".join(["", *words, ""]) for initial, words in groups.items()}

    @cached_property
    def _with_repeats(self) -> dict[str, str]:
        """The words with a double letter, by their spelling without it."""
        return {_REPEATS.sub("", word): word for word in filter(_REPEATS.search, self.words[::-1])}
