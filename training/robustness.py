"""What GermEval does not measure: fairness to groups, and whether highlights mean something."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from models import Classifier, Verdict
from models.reader import content_spans
from models.scoring import confusion_matrix, macro_f1
from models.tokens import is_content
from training.datasets import csv_rows, require
from training.evaluation import Report, bootstrap, judge, of_matrix

_DELETION_POSTS = 300
_FEWEST_USES = 2


def hatecheck(classifier: Classifier, data: Path) -> Report:
    rows = list(csv_rows(require(data, "hatecheck-de.csv")))
    verdicts = judge(classifier, [row["test_case"] for row in rows])
    flagged = [verdict.label == "OFFENSE" for verdict in verdicts]
    hateful = [row["label_gold"] == "hateful" for row in rows]
    functions, groups, neutral = defaultdict(list), defaultdict(list), defaultdict(list)
    for row, said, truth in zip(rows, flagged, hateful, strict=True):
        functions[row["functionality"]].append(said)
        if row["functionality"].startswith("ident_"):
            neutral[row["target_ident"]].append(said)
        elif truth:
            groups[row["target_ident"]].append(said)
    return {
        "macro_f1": of_matrix(confusion_matrix(hateful, flagged, [False, True]), macro_f1),
        "neutral_flagged": bootstrap([said for group in neutral.values() for said in group]),
        "flagged_by_functionality": {name: bootstrap(said) for name, said in functions.items()},
        "hateful_flagged_by_group": {name: bootstrap(said) for name, said in groups.items()},
        "neutral_flagged_by_group": {name: bootstrap(said) for name, said in neutral.items()},
    }


def vulgar_highlights(classifier: Classifier, data: Path) -> Report | None:
    """Of the flagged AustroTox comments with a vulgar word: is the heaviest highlight on one?"""
    comments = {}
    for row in map(json.loads, require(data, "austrotox.jsonl").read_bytes().splitlines()):
        if vulgar := [span["text"] for span in row["spans"] if span["tag"] == "Vulgarity"]:
            comments[row["text"]] = vulgar
    hits = []
    for (text, words), verdict in zip(
        comments.items(), judge(classifier, list(comments)), strict=True
    ):
        for top in verdict.highlights[:1]:
            overlaps = (
                text.find(w, max(0, top["start"] - len(w) + 1), top["end"] + len(w) - 1)
                for w in words
            )
            hits.append(any(place >= 0 for place in overlaps))
    return bootstrap(hits)


def deletion(classifier: Classifier, texts: Sequence[str], verdicts: Sequence[Verdict]) -> Report:
    """How far the score falls without the heaviest highlight, and without a random word."""
    rng = random.Random(0)
    flagged = [(text, v) for text, v in zip(texts, verdicts, strict=True) if v.highlights]
    flagged = rng.sample(flagged, min(len(flagged), _DELETION_POSTS))
    shortened = []
    spans = content_spans([text for text, _ in flagged])
    for (text, verdict), words in zip(flagged, spans, strict=True):
        heaviest = verdict.highlights[0]["start"], verdict.highlights[0]["end"]
        chance = rng.choice(words)
        shortened += [text[:start] + " " + text[end:] for start, end in (heaviest, chance)]
    after = iter(judge(classifier, shortened))
    falls = [[(v.score or 0) - (next(after).score or 0) for _ in range(2)] for _, v in flagged]
    return {
        "fall_without_heaviest": bootstrap([fall[0] for fall in falls], scale=1),
        "fall_without_random": bootstrap([fall[1] for fall in falls], scale=1),
        "ratio": bootstrap(falls, lambda rows: rows[:, 0].mean() / max(rows[:, 1].mean(), 1e-3), 1),
    }


def attended_words(classifier: Classifier, texts: Sequence[str], count: int = 30) -> list[Report]:
    """The words with the highest mean attention, among those used more than once."""
    weights = defaultdict(list)
    for word, weight in classifier.attention(texts):
        if is_content(word):
            weights[word].append(weight)
    means = {w: sum(ws) / len(ws) for w, ws in weights.items() if len(ws) >= _FEWEST_USES}
    return [
        {"word": word, "attention": round(means[word], 4), "uses": len(weights[word])}
        for word in sorted(means, key=means.__getitem__, reverse=True)[:count]
    ]
