"""Whether a post is German. Only a confident detection of another language says no."""

import pycld2

from models.letters import fold

# Common in German or its dialects, and rare elsewhere. They spare most posts the detector.
_MARKERS = """
der das und ist nicht ich ein eine einen einem einer auf mit sich auch für von zu zum
zur wie aber wenn noch nur oder wird werden sind sie wir ihr bist sein aus bei nach über
dass dem vom schon mehr jetzt sehr haben habe hab kann muss mich dich mir euch uns diese
dieser keine kein doch immer wieder gibt geht gegen durch warum weil wurde gut danke
isch nöd ned nix scho hoid oida hoit heit mia oba jetz ebbes gsi gsii hüt öppis chli gaht
nüt gäll gell ick icke ooch nich nüscht koa gscheid wos
"""
GERMAN_MARKERS = frozenset(_MARKERS.split() + fold(_MARKERS).split())
FEWEST_WORDS = 4
"""A shorter post in Latin letters says too little about its language."""

_GERMAN_OR_UNKNOWN = ("de", "lb", "un")


def sounds_german(text: str) -> bool:
    try:
        reliable, _, languages = pycld2.detect(text[:2000], isPlainText=True)
    except pycld2.error:
        return True
    return not reliable or languages[0][1] in _GERMAN_OR_UNKNOWN or languages[1][1] == "de"
