"""What each kind of network reads of a token. `None` leaves the token out."""

from collections.abc import Callable

from models.lexicon import Lexicon
from models.tokens import PLACEHOLDERS, PUNCTUATION, USER, is_content

Style = Callable[[Lexicon, str], str | None]

# These marks are a seventh of all tokens, and say little about a post's tone.
_UNREAD = PLACEHOLDERS | frozenset(".,:;'/|()[]")


def _plain(lexicon: Lexicon, token: str) -> str | None:
    """No mentions or links at all, so that they cannot move a score."""
    return None if token in _UNREAD else lexicon.read(token)


def _cased(lexicon: Lexicon, token: str) -> str | None:
    return None if token in PLACEHOLDERS else lexicon.spell(token)


def _inriafbk(lexicon: Lexicon, token: str) -> str | None:
    return token if token in PLACEHOLDERS else lexicon.read(token)


def _rgcl(lexicon: Lexicon, token: str) -> str | None:
    if token == USER:
        return None
    if token in PLACEHOLDERS or token.isalnum() or is_content(token):
        return _inriafbk(lexicon, token)
    return PUNCTUATION


STYLES: dict[str, Style] = {
    "raw": lambda _, token: token,
    "plain": _plain,
    "cased": _cased,
    "inriafbk": _inriafbk,
    "rgcl": _rgcl,
}
