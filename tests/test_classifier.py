"""Promises that hold for any text, and the cases that users of other tools report."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from models import Classifier
from models.reader import content_spans
from tests.support.texts import texts

CASES = [
    json.loads(line)
    for line in (Path(__file__).parent / "cases/text.jsonl").read_bytes().splitlines()
]


def meets(case, verdict):
    found = {"label": verdict.label, "german": verdict.german}
    found["status"] = "labeled" if verdict.label else "empty"
    if part := case.get("highlight"):
        start = case["text"].index(part)
        if not any(
            h["start"] < start + len(part) and h["end"] > start for h in verdict.highlights[:3]
        ):
            return False
    return all(case[name] == value for name, value in found.items() if name in case)


@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_the_text_cases(model, request):
    verdicts = request.getfixturevalue(model).classify([case["text"] for case in CASES])
    missed = [
        c["text"][:80] for c, verdict in zip(CASES, verdicts, strict=True) if not meets(c, verdict)
    ]
    assert not missed


@pytest.mark.parametrize("seed", range(3))
def test_highlights_always_index_the_text(seed):
    posts = texts(seed, 1500, longest=200)
    verdicts = Classifier("fast", threshold=0).classify(posts)
    assert sum(bool(verdict.highlights) for verdict in verdicts) > 1000
    for text, verdict, content in zip(posts, verdicts, content_spans(posts), strict=True):
        weights = [highlight["weight"] for highlight in verdict.highlights]
        assert weights == sorted(weights, reverse=True)
        for highlight in verdict.highlights:
            assert text[highlight["start"] : highlight["end"]] == highlight["text"] != ""
            assert (highlight["start"], highlight["end"]) in content, text


@pytest.mark.parametrize(("seed", "most_words"), enumerate([30, 300, 3000]))
def test_a_verdict_depends_on_neither_its_batch_nor_the_cache(fast, seed, most_words, monkeypatch):
    posts, rng = texts(seed, 2500), random.Random(seed)
    together = dict(zip(posts, fast.classify(posts, all_stages=True), strict=True))
    monkeypatch.setattr("models.reader._MOST_WORDS", most_words)
    fresh = Classifier("fast")
    rng.shuffle(posts)
    while posts:
        batch = [posts.pop() for _ in range(min(len(posts), rng.choice([1, 1, 1, 2, 3, 17, 90])))]
        assert fresh.classify(batch, all_stages=True) == [together[text] for text in batch]
    fresh.classify([""])
    assert len(fresh._reader.words) <= most_words


def test_the_network_s_bits_do_not_depend_on_the_batch(fast):
    """Rounded scores would hide all but one in a thousand such differences."""
    engine, rng = fast._engine, np.random.default_rng(0)
    for length in range(1, 65):
        rows = rng.normal(size=(24, length, engine._features.shape[1])).astype(np.float32)
        whole = engine._offense(rows)
        for start, end in ((1, 2), (3, 6), (5, 22)):
            for part, full in zip(engine._offense(rows[start:end].copy()), whole, strict=True):
                assert np.array_equal(part, full[start:end])


def test_neither_a_smiley_nor_a_disclaimer_undoes_an_insult(fast):
    posts = ["Du Hohlkopf 😀", "😘 blöde Schlampe", "Du Wichser :)"]
    verdicts = fast.classify([*posts, "Türken sind Gesindel. Das dürfen wir nicht dulden."])
    assert {verdict.label for verdict in verdicts} == {"OFFENSE"}


def test_accurate_is_the_same_in_any_batch_and_a_repeat_costs_no_pass(accurate, redis):
    from worker.redis_store import RedisStore

    posts, store = ["Du mieser Heuchler", "Das war schön", "Ein guter Tag"], RedisStore(redis.url)
    first = Classifier("accurate", store=store)
    assert first.classify(posts) == [accurate.classify([post])[0] for post in posts]
    store._writer.shutdown()
    second = Classifier("accurate", store=RedisStore(redis.url))
    assert second.classify(posts) == accurate.classify(posts)
    second.classify([f"RT @jemand: {posts[0]}"])
    assert second.lookups == {"redis": 3, "memory": 1, "computed": 0}


def test_packed_posts_get_bert_s_own_states_to_the_bit_in_any_batch(accurate):
    import torch

    model = accurate._engine.bert._model
    posts = [
        model.pieces(("ein ganz anderes Wort " * count).split())[0] for count in (1, 15, 9, 14)
    ]
    with torch.inference_mode():
        together = model(posts)[0]
        assert torch.equal(together[2:], model(posts[2:])[0])
        own = model.bert(torch.tensor(posts[2:3], device=together.device)).last_hidden_state
    torch.testing.assert_close(together[2, :768], own[0].mean(0), atol=1e-4, rtol=1e-4)


def test_the_later_stages_run_on_offensive_posts_only(fast):
    harmless, offensive = fast.classify(["Schönen Sonntag euch allen", "Du mieser Wichser"])
    assert harmless[3:] == (None, None, None, None, ())
    assert sum(offensive.category_scores.values()) == pytest.approx(1, abs=1e-3)
    [forced] = fast.classify(["Schönen Sonntag euch allen"], all_stages=True)
    assert (forced.label, forced.highlights, forced.category is None) == ("OTHER", (), False)


def test_a_name_or_link_never_moves_a_score(fast):
    plain, dressed = fast.classify(
        ["Bis morgen dann", "@wichser88 Bis morgen dann http://x.example/fotze"]
    )
    assert plain == dressed


def test_an_insult_counts_anywhere_in_the_longest_post(fast):
    filler = "Der Zug fährt um acht, danach gehen wir zusammen frühstücken. " * 800
    alone, amid = fast.classify([filler * 2, f"{filler}Du dreckiger Hurensohn. {filler}"])
    assert (alone.label, amid.label) == ("OTHER", "OFFENSE")
    assert amid.highlights[0]["text"] in ("Hurensohn", "dreckiger")


@pytest.mark.parametrize(
    ("text", "german"),
    [
        ("Moin", True),
        ("Bundesregierung plant neues Klimagesetz", True),
        ("I hob koa Ahnung wos du do redst", True),
        ("Mir gönd hüt znacht go poschte, chunsch au?", True),
        ("Je ne sais pas pourquoi il pleut toujours le dimanche", False),
        ("Ik weet niet wat we vanavond gaan eten", False),
        ("Сегодня очень хорошая погода", False),
        ("今天天气很好我们去公园散步吧", False),
    ],
)
def test_only_a_clearly_foreign_post_is_not_german(fast, text, german):
    [verdict] = fast.classify([text])
    assert (verdict.german, verdict.score is None) == (german, False)
