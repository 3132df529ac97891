"""Any bytes give events, a skip or a dead letter."""

import json
import random
from pathlib import Path

import orjson
import pytest

from worker.events import parse_event
from worker.pipeline import Pipeline
from worker.posts.dates import utc
from worker.posts.post import Fields, Unreadable

CASES = [
    json.loads(line)
    for line in (Path(__file__).parent / "cases/payloads.jsonl").read_bytes().splitlines()
]
ACCOUNT = {"account": {"acct": "a"}}
PAYLOADS = [
    ({"text": "A &amp; B"}, ["A &amp; B"]),
    ({"id_str": "1", "full_text": "&amp;lt; &copy;"}, ["&lt; &copy;"]),
    ({"id_str": "1", "text": "Aha", "quoted_status": {"text": "Du Depp"}}, ["Aha"]),
    (
        {"id_str": "1", "full_text": "RT @a: Ku…", "retweeted_status": {"full_text": "Kurz"}},
        ["RT @a: Kurz"],
    ),
    ({"data": [{"id": "1", "text": "A"}, {"id": "2", "text": "B &gt;"}], "meta": {}}, ["A", "B >"]),
    (
        {
            "id": "1",
            "text": "RT @a: L…",
            "referenced_tweets": [{"type": "retweeted", "id": "2", "text": "Lang"}],
        },
        ["RT @a: Lang"],
    ),
    (
        {
            "id": "1",
            "text": "Aha",
            "referenced_tweets": [{"type": "quoted", "id": "2", "text": "Depp"}],
        },
        ["Aha"],
    ),
    (
        {
            "verb": "share",
            "body": "RT @a: L…",
            "object": {"body": "L…", "long_object": {"body": "Lang"}},
        },
        ["RT @a: Lang"],
    ),
    (
        {"content": "<p>a<br>&amp;lt;b&gt;</p><p>c</p>", "spoiler_text": "CW", **ACCOUNT},
        ["CW\n\na\n&lt;b>\n\nc"],
    ),
    ({"content": "", "reblog": {"content": "<p>Geteilt</p>"}, **ACCOUNT}, ["Geteilt"]),
    ({"event": "update", "payload": json.dumps({"content": "<p>Hi</p>", **ACCOUNT})}, ["Hi"]),
    (
        {"@context": "", "type": "Create", "object": {"type": "Note", "content": "<p>Hi</p>"}},
        ["Hi"],
    ),
    ({"limit": {"track": 5}}, []),
    ({"meta": {"result_count": 0}}, []),
    ({"errors": [{"title": "operational-disconnect"}]}, []),
    ({"id": "1", "action": "delete"}, []),
    ({"event": "delete", "payload": "1"}, []),
    ({"did": "d", "kind": "commit", "commit": {"collection": "app.bsky.feed.like"}}, []),
    ({"did": "d", "kind": "identity"}, []),
]


def outcome(classifier, value, fields=()):
    pipeline = Pipeline(classifier, Fields(*fields))
    value = json.dumps(value).encode() if isinstance(value, dict) else value
    return pipeline.judge(pipeline.read([value]), [1])[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_the_payload_cases(fast, case):
    found, wanted = outcome(fast, case["value"].encode()), case["expect"]
    if isinstance(wanted, str):
        assert ("dead" if isinstance(found, Unreadable) else found or "skip") == wanted
    else:
        [event] = found
        ending = {"text_ends": event["text"][-len(wanted.get("text_ends", "")) :]}
        assert wanted.items() <= (event | ending).items()


@pytest.mark.parametrize(("payload", "texts"), PAYLOADS)
def test_platform_shapes(fast, payload, texts):
    assert [event["text"] for event in outcome(fast, payload)] == texts


@pytest.mark.parametrize(
    "text", ["[Werbung] Kauft das", "{lach} gut", '"Zitat"', "null", "[" * 5000]
)
def test_text_that_only_looks_like_json_is_text(fast, text):
    assert outcome(fast, text.encode())[0]["text"] == text


def test_dotted_paths_and_ids_of_any_size(fast):
    [event] = outcome(fast, {"a": [{"b": "Hallo"}], "m": {"n": 2**70}}, ("a.0.b", "m.n"))
    assert (event["text"], event["id"]) == ("Hallo", str(2**70))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b'{"a":' * 100_000, "bad_json"),
        (b"a" * 100_001, "too_long"),
        ({"id": 1.18e18, "text": "a"}, "bad_id"),
        ({"id_str": "1", "extended_tweet": 5}, "malformed"),
        ({"limit": 5}, "no_text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_dead_letter_names_its_cause(fast, value, cause):
    assert outcome(fast, value).cause == cause


@pytest.mark.parametrize(
    "date",
    [
        "2019-10-04T08:00:00.5+02:00",
        "2019-10-04 06:00",
        "04.10.2019 06:00",
        1570168800,
        1570168800000,
        "Fri Oct 04 07:00:00 +0100 2019",
    ],
)
def test_dates_become_utc(date):
    assert utc(date) == "2019-10-04T06:00:00Z"


def mutated(value, rng):
    if rng.random() < 0.12:
        return rng.choice(
            [
                None,
                True,
                1e308,
                -1,
                2**80,
                "",
                "\ud83d",
                "&#" + "9" * 5000,
                [],
                {},
                [[None]],
                {"text": {}},
            ]
        )
    if isinstance(value, dict):
        return {key: mutated(item, rng) for key, item in value.items() if rng.random() < 0.95}
    return [mutated(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("seed", range(3))
def test_no_bytes_raise(fast, seed):
    rng, pipeline = random.Random(seed), Pipeline(fast, Fields(*[("a.b", "id"), (), ()][seed]))
    documents = [payload for payload, _ in PAYLOADS]
    documents += [json.loads(case["value"]) for case in CASES if case["value"].endswith("}")]
    values = [b'{"data":' * depth + b"1" + b"}" * depth for depth in (500, 1020, 5000)]
    values += [b'{"tweet":' * 1020 + b"{}" + b"}" * 1020, None, b""]
    for _ in range(3000):
        whole = json.dumps(mutated(rng.choice(documents), rng)).encode()
        cut = rng.randrange(len(whole))
        values += [
            whole,
            whole[:cut] + rng.randbytes(rng.randrange(3)) + whole[cut + rng.randrange(9) :],
        ]
    outcomes = pipeline.judge(pipeline.read(values), range(len(values)))
    events = [event for found in outcomes if isinstance(found, list) for event in found]
    assert [parse_event(orjson.dumps(event)) for event in events] == events
    assert len(events) > 500
    assert [] in outcomes
    assert len({found.cause for found in outcomes if isinstance(found, Unreadable)}) >= 5
