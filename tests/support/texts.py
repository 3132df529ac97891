"""Seeded texts for the property tests."""

import random

PARTS = [
    *["du", "bist", "ein", "der", "und", "nicht", "Garten", "Arschloch", "Trottel", "Schlampe"],
    *["Sch**ße", "D e p p", "W1chser", "#DummeSau", "@max", "@a@b.example", "https://t.co/x", "RT"],
    *[
        "😀",
        "🖕🏽",
        "👩\u200d👩\u200d👧",
        "İ",
        "ﬁ",
        "ß",
        "o\u0308",
        "\u200b",
        "\u202e",
        "\0",
        "𝐀",
        "я",
        "日本",
    ],
    *["!", "...", '"', "*", "-", "#", "@", ":)", "3:1", "\r\n", "\t", "\xa0", "\x1c", "½", "㍿"],
]


def texts(seed, count, longest=90):
    rng = random.Random(seed)

    def part():
        return rng.choice(PARTS) if rng.random() < 0.9 else chr(rng.randrange(0xD800))

    return [
        "".join(
            part() + rng.choice([" ", " ", " ", ""])
            for _ in range(rng.randrange(rng.choice([6, longest])))
        )
        for _ in range(count)
    ]
