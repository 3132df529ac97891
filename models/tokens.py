"""A piece of a text to tokens that keep their offsets."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from models.letters import DIAERESIS, LOOK_ALIKES, PLAIN

Token = tuple[str, int, int]
"""The cleaned token, and its start and end in code points."""

USER, URL, RETWEET, PUNCTUATION = "<user>", "<url>", "<rt>", "<punct>"
PLACEHOLDERS = frozenset({USER, URL, RETWEET, PUNCTUATION})

_LETTER = rf"(?:[^\W\d_]|{DIAERESIS})"
_ALNUM = rf"(?:[^\W_]|{DIAERESIS})"
_TLD = r"(?:de|com|org|net|at|ch|eu|info|io|ly|co|be|me|tv|app|social)\b"
_TOKEN = re.compile(
    rf"""
      (?P<tag>\#{_ALNUM}++(?![*@$!]+{_ALNUM}))
    | (?P<url>(?i:https?://|www\.)\S*
        | (?<![\w.+-])[\w.+-]{{1,64}}+@[\w-]++(?:\.[a-z]{{2,}})+
        | (?<![\w.-])(?:[\w-]{{1,63}}+\.){{1,4}}(?:{_TLD}(?:/\S*)?|[a-z]{{2,6}}/\S+))
    | (?P<user>(?<!\w)\.?@\w+(?:(?:[.-]\w+)*@[\w.-]+|(?:[.-][a-z0-9]+)*\.[a-z]{{2,}}\b)?[,:]?)
    | (?P<spaced>(?<!{_ALNUM}){_LETTER}(?:[ ._/-]{{1,3}}{_ALNUM}(?!{_ALNUM})){{2,}})
    | (?P<emphasis>(?<![\w*])\*++(?={_LETTER}++\*++(?!\w)){_LETTER}++\*++)
    | (?P<word>(?:\$(?={_LETTER}))?{_ALNUM}++
        (?:(?:\*++|[@$€]{{1,2}}|!(?=[a-zäöü]))(?={_ALNUM}){_ALNUM}++|[:_/]-?in(?:nen)?\b)*+
        (?:(?<={_LETTER})(?:\*{{2,}}|\$+))?)
    | (?P<smiley>[:;]-?[()D](?!\w)|<3)
    | (?P<symbol>[^\w\s\#*-])(?:(?![$@]\w)(?P=symbol))*+
    """,
    re.VERBOSE,
)
_SEPARATORS = re.compile(r"[ .:_/-]")
_CAMEL_HUMP = re.compile(r"(?<=[a-zäöüß]{2})(?=[A-ZÄÖÜ][a-zäöüß])(?!In(?:nen)?$)")
_LATIN = re.compile("[a-zA-Z]")
_PLAIN_WORD = re.compile("[a-zA-ZäöüÄÖÜß]+").fullmatch
_LINK = re.compile("https?://", re.IGNORECASE).search
_MENTION = re.compile(r"@\w+[,:]?", re.ASCII).fullmatch


def split(piece: str) -> list[Token]:
    """The tokens of one piece, with offsets in that piece."""
    if _PLAIN_WORD(piece):
        return [(RETWEET if piece == "RT" else piece, 0, len(piece))]
    if _MENTION(piece):
        return [(USER, 0, len(piece))]
    if "://" in piece and (link := _LINK(piece)):  # it may be glued to the word before it
        return [*split(piece[: link.start()]), (URL, *link.span())]
    plain = piece.translate(PLAIN)
    if plain.isalnum() and piece.isalnum():
        return [(_latin(plain), 0, len(piece))]
    if plain == piece:
        return list(_scan(piece))
    origin = [i for i, char in enumerate(piece) for _ in PLAIN[ord(char)]] + [len(piece)]
    return [
        (word, origin[start], max(origin[end], origin[end - 1] + 1))
        for word, start, end in _scan(plain)
    ]


def _scan(piece: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(piece):
        kind, word, (start, end) = match.lastgroup, match[0], match.span()
        if kind == "url":
            yield URL, start, end
        elif kind == "user":
            yield USER, start, end
        elif kind == "symbol":
            yield word[0], start, end
        elif kind == "smiley":
            yield word, start, end
        elif kind == "word" and word == "RT":
            yield RETWEET, start, end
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


def is_content(word: str) -> bool:
    """Whether a token can be a highlight: a word or an emoji, no placeholder or punctuation."""
    if word.isalpha():
        return True
    if word in PLACEHOLDERS or word[0] in ":;":
        return False
    return any(char.isalpha() or unicodedata.category(char) in ("So", "Cn") for char in word)
