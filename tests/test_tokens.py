"""Normalizing: what a text reads as, and where each token stands."""

import pytest

from models.lexicon import Lexicon
from models.reader import Reader
from tests.support.texts import texts

LEXICON = Lexicon(
    ["Scheiße", "Depp", "dumm", "Trottel", "schon", "Größe", "jeder", "Corona", "Kacke"]
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("GRÖSSE groesse Gro\u0308ße", "groesse groesse groesse"),
        ("D*pp Sch***e Schei*e Tr***** C*rona", "depp scheisse scheisse trottel corona"),
        ("Tr0tt3l $cheiße K@cke D3pp", "trottel scheisse kacke depp"),
        ("du D e p p, T.r.o.t.t.e.l D-e-p-p", "du depp trottel depp"),
        ("duuuumm Deppppp Trrrotttteeel", "dumm depp trottel"),
        ("De\u200bpp Trot\u00adtel D\u0336e\u0336pp", "depp trottel depp"),
        ("Dерр 𝐃𝐞𝐩𝐩 Ｄｅｐｐ ᴅᴇᴘᴘ", "depp depp depp depp"),
        ("Leser*innen Leser:innen jede*r *lach* 4****", "leserinnen leserinnen jeder lach 0"),
        ("Depphttps://t.co/x #dummHTTP://t.co/depp", "depp dumm"),
        ("A7 B27 Covid19 Привет", "0 0 covid19 привет"),
        ("#DummerDepp #WM 🖕🏽🖕🏽 !!!", "dummer depp wm 🖕 !"),
    ],
)
def test_disguises_are_undone_and_their_harmless_twins_are_not(text, words):
    assert Reader(LEXICON, "plain").words_of([text]) == [words.split()]


@pytest.mark.parametrize(
    ("style", "words"),
    [
        ("plain", "hallo !"),
        ("cased", "Hallo ! ("),
        ("inriafbk", "<rt> <user> hallo ! <user> ( <url> <url>"),
        ("rgcl", "<rt> hallo <punct> <punct> <url> <url>"),
    ],
)
def test_each_style_has_its_own_placeholders(style, words):
    text = "RT @a_b: HALLO! @c@m.example (https://example.org/depp) www.example.org"
    assert Reader(LEXICON, style).words_of([text]) == [words.split()]


def test_tokens_keep_their_offsets_through_changes_of_length():
    text = "İİ ﬁes\r\n@max 😀 D\u200bepp, D e p p"
    reading = Reader(LEXICON, "raw").read([text])
    spans = [text[start:end] for start, end in zip(reading.starts, reading.ends, strict=True)]
    assert spans == ["İİ", "ﬁes", "@max", "😀", "D\u200bepp", ",", "D e p p"]


def test_a_text_reads_the_same_beside_any_other_and_in_a_crowded_cache(monkeypatch):
    posts = [*texts(5, 600), "a", "b", "c", "", " ", "http", "s://x", "#", "Tag", "a\0", "\ud800x"]
    posts += ["a" * 2000 + ending for ending in ("bc", "cb")]
    alone = [Reader(LEXICON, "raw").read([post]) for post in posts]
    monkeypatch.setattr("models.reader._SLOTS", 16)
    reader = Reader(LEXICON, "raw")
    assert reader.words_of(posts) == [Reader(LEXICON, "raw").words_of([p])[0] for p in posts]
    together = reader.read(posts)
    assert together.starts.tolist() == [start for part in alone for start in part.starts]
    assert together.ends.tolist() == [end for part in alone for end in part.ends]
