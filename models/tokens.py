"""Text to tokens that keep their offsets.

A text splits into chunks at white space, and a chunk into tokens. A chunk's tokens depend on
nothing around it, so the work is done once per distinct chunk.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from models.letters import DIAERESIS, LOOK_ALIKES, PLAIN

Token = tuple[str, int, int]
"""The cleaned token, and its start and end in code points."""

USER, URL, RETWEET, PUNCTUATION = "<user>", "<url>", "<rt>", "<punct>"
PLACEHOLDERS = frozenset({USER, URL, RETWEET, PUNCTUATION})

_MAYBE_SPACED = re.compile(r" \w\.? {1,2}\w\b")
_CHUNK = re.compile(r"[^\w\s@]{0,2}[^\W\d_]\.?(?: {1,2}[^\W_]\b\.?){2,}\S*|\S+")

_LETTER = rf"(?:[^\W\d_]|{DIAERESIS})"
_ALNUM = rf"(?:[^\W_]|{DIAERESIS})"
_TLD = r"(?:de|com|org|net|at|ch|eu|info|io|ly|co|be|me|tv|app|social)\b"
_TOKEN = re.compile(
    rf"""
      (?P<url>(?i:https?://|www\.)\S*
        | (?<![\w.+-])[\w.+-]{{1,64}}+@[\w-]++(?:\.[a-z]{{2,}})+
        | (?<![\w.-])(?:[\w-]{{1,63}}+\.){{1,4}}(?:{_TLD}(?:/\S*)?|[a-z]{{2,6}}/\S+))
    | (?P<user>(?<!\w)\.?@\w+(?:(?:[.-]\w+)*@[\w.-]+|(?:[.-][a-z0-9]+)*\.[a-z]{{2,}}\b)?[,:]?)
    | (?P<spaced>(?<!{_ALNUM}){_LETTER}(?:[ ._/-]{{1,3}}{_ALNUM}(?!{_ALNUM})){{2,}})
    | (?P<tag>\#{_ALNUM}++(?![*@$!]+{_ALNUM}))
    | (?P<emphasis>(?<![\w*])\*++(?={_LETTER}++\*++(?!\w)){_LETTER}++\*++)
    | (?P<word>(?:\$(?={_LETTER}))?{_ALNUM}++
        (?:(?:\*++|[@$€]{{1,2}}|!(?=[a-zäöü]))(?={_ALNUM}){_ALNUM}++|[:_/]-?in(?:nen)?\b)*+
        (?:(?<={_LETTER})(?:\*{{2,}}|\$+))?)
    | (?P<smiley>[:;]-?[()D](?!\w)|<3)
    | (?P<symbol>[^\w\s\#*-])(?:(?P=symbol)(?!\w))*+
    """,
    re.VERBOSE,
)
_SEPARATORS = re.compile(r"[ .:_/-]")
_CAMEL_HUMP = re.compile(r"(?<=[a-zäöüß]{2})(?=[A-ZÄÖÜ][a-zäöüß])(?!In(?:nen)?$)")
_LATIN = re.compile("[a-zA-Z]")
_LETTERS, _MARKS = "a-zA-ZäöüÄÖÜß", r"""["'„“”»«().,!?:;…]*+"""
_PLAIN_WORD = re.compile(f"[{_LETTERS}]+").fullmatch
_ORDINARY = re.compile(
    rf"{_MARKS}(?:\#[A-ZÄÖÜ]*+[a-zäöüß]*+(?<=\w)|[{_LETTERS}]{{2,}}+)"
    rf"(?:-[{_LETTERS}]{{2,}}+|-[0-9]++)*+{_MARKS}"
).fullmatch
_RUNS = re.compile(r"\w+|\W+").findall
_LINK = re.compile("https?://", re.IGNORECASE).search
_MENTION = re.compile(r"@\w+[,:]?", re.ASCII).fullmatch


def chunks(text: str) -> list[str]:
    """Split at white space, but keep s p a c e d letters together."""
    return _CHUNK.findall(text) if _MAYBE_SPACED.search(text) else text.split()


def pieces(chunk: str) -> list[str]:
    """The chunk cut where the parts can be read apart, as in `(Corona-Regeln),`.

    Such a chunk is often new while its parts are not.
    """
    if chunk.isalpha():
        return [chunk]
    if "://" in chunk and (link := _LINK(chunk)):  # it may be glued to the word before it
        return [chunk[: link.start()], chunk[link.start() :]] if link.start() else [chunk]
    return _RUNS(chunk) if _ORDINARY(chunk) else [chunk]


def split(chunk: str) -> list[Token]:
    """The tokens of one chunk, with offsets in that chunk."""
    if _PLAIN_WORD(chunk):
        return [(RETWEET if chunk == "RT" else chunk, 0, len(chunk))]
    if len(parts := pieces(chunk)) > 1:
        return _in_place(chunk, parts)
    if _LINK(chunk):
        return [(URL, 0, len(chunk))]
    if _MENTION(chunk):
        return [(USER, 0, len(chunk))]
    plain = chunk.translate(PLAIN)
    if plain == chunk:
        return list(_scan(chunk))
    origin = [i for i, char in enumerate(chunk) for _ in PLAIN[ord(char)]] + [len(chunk)]
    return [
        (word, origin[start], max(origin[end], origin[end - 1] + 1))
        for word, start, end in _scan(plain)
    ]


def _scan(chunk: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(chunk):
        kind, word, (start, end) = match.lastgroup, match[0], match.span()
        if kind == "url":
            yield URL, start, end
        elif kind == "user":
            yield USER, start, end
        elif kind == "symbol":
            yield word[0], start, end
        elif kind == "smiley":
            yield word, start, end
        elif kind == "tag":
            cuts = [1, *(hump.start() for hump in _CAMEL_HUMP.finditer(word)), len(word)]
            for left, right in pairwise(cuts):
                yield _latin(word[left:right]), start + left, start + right
        else:
            word = word.strip("*") if kind == "emphasis" else _SEPARATORS.sub("", word)
            yield _latin(word), start, end


def _latin(word: str) -> str:
    """Undo look-alike letters in a word that mixes alphabets."""
    return word.translate(LOOK_ALIKES) if not word.isascii() and _LATIN.search(word) else word


def tokenize(text: str) -> list[Token]:
    """The tokens of a whole text, with offsets in that text."""
    return _in_place(text, chunks(text))


def _in_place(text: str, parts: list[str]) -> list[Token]:
    tokens: list[Token] = []
    at = 0
    for chunk in parts:
        at = text.index(chunk, at)
        tokens += [(word, at + start, at + end) for word, start, end in split(chunk)]
        at += len(chunk)
    return tokens


def is_content(word: str) -> bool:
    """Whether a token can be a highlight: a word or an emoji, no placeholder or punctuation."""
    if word.isalpha():
        return True
    if word in PLACEHOLDERS or word[0] in ":;":
        return False
    return any(char.isalpha() or unicodedata.category(char) in ("So", "Cn") for char in word)
