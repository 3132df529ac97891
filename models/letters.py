"""Characters that look alike become alike: invisible ones go, fancy ones turn plain."""

import re
import unicodedata

DIAERESIS = "\u0308"
_KEPT = frozenset("äöüÄÖÜß" + DIAERESIS)
# Blank glyphs that Unicode files as letters or symbols, and the emoji skin tones.
_BLANK = frozenset("\u115f\u1160\u3164\uffa0\u2800\ufffc\ufffd🏻🏼🏽🏾🏿")
_INVISIBLE = frozenset({"Cf", "Cc", "Cs", "Co", "Mn", "Me"})
_QUOTES = dict.fromkeys("„“”«»‟", '"') | dict.fromkeys("‚‘’´`", "'") | dict.fromkeys("–—‐‑", "-")
_OTHER = {"…": ".", "∗": "*", "™": "", "ı": "i", "ɑ": "a", "ɡ": "g"}
_STYLED_LATIN = re.compile(r"LATIN (?:(CAPITAL|SMALL) LETTER|LETTER SMALL CAPITAL) ([A-Z])\b")

LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһӏԛԝкмтнвпгиьАВЕКМНОРСТУХІЈЅӧӓαεικνορτυχϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsdhlqwkmthbnrubABEKMHOPCTYXIJSöäaeikvoptuxcABEZHIKMNOPTYX",
)


def _plain(char: str) -> str:
    if char in _KEPT:
        return char
    if char in _QUOTES or char in _OTHER:
        return (_QUOTES | _OTHER)[char]
    if char in _BLANK or unicodedata.category(char) in _INVISIBLE:
        return ""
    parts = unicodedata.normalize("NFKD", char)
    plain = "".join(part for part in parts if not unicodedata.combining(part))
    if not plain.isascii() and (styled := _STYLED_LATIN.search(unicodedata.name(char, ""))):
        return styled[2] if styled[1] == "CAPITAL" else styled[2].lower()
    return plain


class _PlainTable(dict[int, str]):
    """A `str.translate` table that fills itself."""

    def __missing__(self, code: int) -> str:
        plain = _plain(chr(code))
        if len(self) < 20_000:
            self[code] = plain
        return plain


PLAIN = _PlainTable()


def fold(word: str) -> str:
    """One spelling for `Größe`, `GRÖSSE` and `groesse`."""
    word = word.casefold()
    if word.isascii():
        return word
    word = unicodedata.normalize("NFC", word).replace(DIAERESIS, "")
    return word.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
