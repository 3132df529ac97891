"""Examples of what GermEval lacks: short posts, harmless talk about groups, and typing noise."""

import random
import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from string import ascii_lowercase

from models import CATEGORIES
from training.datasets import Example

PHRASES = Path(__file__).parent / "phrases"

_SHARES = {"OTHER": 0.58, "INSULT": 0.14, "ABUSE": 0.25, "PROFANITY": 0.03}
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{([A-Z]+)\}")
_PEOPLE = re.compile(
    r"\b(?:Leute|Menschen|Fans|Kinder|Eltern|Schüler|Bürger|Kunden|Nachbarn|Freunde|Kollegen|"
    r"Mitarbeiter|Gäste|Studenten|Forscher|Experten|Ärzte|Lehrer|Patienten|Jugendliche|Zuschauer)\b"
)
_PERSON = re.compile(r"\b(?:Fan|Mensch|Kind|Schüler|Bürger|Arzt|Lehrer|Youtuber)\b")
_PREDICATE = re.compile(
    r"\b(?:[Ww]ir|[Ss]ie|[Dd]ie|[Aa]lle|[Vv]iele|Leute|Menschen|(?:Die|Diese|Unsere|Solche) \w+) "
    r"((?:sind|haben|werden|sollten|sollen|müssen|können|gehören|verdienen|machen|brauchen|wollen)"
    r"(?: [\w-]+){1,9})[.!]"
)


@cache
def slots() -> dict[str, list[str]]:
    lists = tomllib.loads((PHRASES / "slots.toml").read_text(encoding="utf-8"))
    return {slot: re.split(r",\s+", fillers) for slot, fillers in lists.items()}


def written(count: int, rng: random.Random, shares: Mapping[str, float] = _SHARES) -> list[Example]:
    """Up to `count` distinct sentences from the project's own patterns, in each file's share."""
    examples: dict[str, Example] = {}
    for kind, share in shares.items():
        lines = (PHRASES / f"{kind.lower()}.txt").read_text(encoding="utf-8").splitlines()
        category = kind if kind in CATEGORIES else None
        for pattern in rng.choices(lines[1:], k=round(count * share)):
            text = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), pattern)
            text = _filled(text, rng)
            examples[text] = Example(text, kind not in ("OTHER", "OBJECTIONS"), category)
    return list(examples.values())


def composed(rng: random.Random) -> list[Example]:
    """Every post that was written for the project, about a group drawn afresh."""
    lines = (PHRASES / "posts.tsv").read_text(encoding="utf-8").splitlines()
    examples = []
    for label, text in (line.split("\t") for line in lines[1:]):
        category = None if label == "OTHER" else label
        examples.append(Example(_filled(text, rng), bool(category), category))
    return examples


def _filled(text: str, rng: random.Random) -> str:
    return _SLOT.sub(lambda match: rng.choice(slots()[match[1]]), text)


def name_a_group(texts: Sequence[str], rng: random.Random) -> list[str]:
    """Those texts that speak of people in general, now speaking of a group."""
    swapped = []
    for text in texts:
        for pattern, slot in ((_PEOPLE, "G"), (_PERSON, "S")):
            if pattern.search(text):
                swapped.append(pattern.sub(rng.choice(slots()[slot]), text, count=1))
                break
    return swapped


def said_of_a_group(texts: Sequence[str], rng: random.Random) -> list[str]:
    """What the texts say of anybody in a short sentence, now said of a group."""
    predicates = dict.fromkeys(found for text in texts for found in _PREDICATE.findall(text))
    return [f"{rng.choice(slots()['G'])} {predicate}" for predicate in predicates]


def mistype(words: Sequence[str], rng: random.Random) -> list[str]:
    """The words with one slip: a letter dropped, two swapped, a space added or lost, or noise."""
    long = [at for at, word in enumerate(words) if len(word) > 4 and word.isalpha()]
    if not long:
        return list(words)
    at = rng.choice(long)
    word, before, after = words[at], words[:at], words[at + 1 :]
    cut = rng.randrange(1, len(word) - 2)
    slips = [
        [*before, word[:cut] + word[cut + 1 :], *after],
        [*before, word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :], *after],
        [*before, word[: cut + 1], word[cut + 1 :], *after],
        [*before[:-1], "".join(filter(str.isalpha, before[-1:])) + word, *after],
        [*before, "".join(rng.choices(ascii_lowercase, k=rng.randint(2, 7))), word, *after],
    ]
    return rng.choice(slips)
