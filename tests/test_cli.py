import json
import subprocess
import sys

import jsonschema
import pytest

from tests.support.stream import ROOT, TONFALL, tonfall
from worker.cli.terminal import describe


def test_classify_keeps_the_order_and_the_schema():
    events = tonfall("classify", "Du Vollpfosten", "Guten Abend", "@max").events
    assert [(e["id"], e["label"]) for e in events] == [
        ("1", "OFFENSE"),
        ("2", "OTHER"),
        ("3", None),
    ]
    schema = json.loads(tonfall("schema").stdout)
    for event in events:
        jsonschema.validate(event, schema)
        assert list(event) == schema["required"]


def test_a_bad_line_is_reported_and_fails_the_command_after_the_rest():
    done = tonfall("classify", "--file", "-", stdin=b'eins\n{"text": 5}\ndrei\n')
    assert ([event["id"] for event in done.events], done.returncode) == (["1", "3"], 1)
    assert "line 2: the text is not a string" in done.stderr


def test_a_line_on_a_pipe_is_answered_before_the_pipe_closes():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*TONFALL, "classify", "--file", "-"], bufsize=0, **pipes) as process:
        process.stdin.write(b"Hallo zusammen\n")
        assert json.loads(process.stdout.readline())["text"] == "Hallo zusammen"


def test_the_threshold_moves_the_label_and_not_the_score():
    [low], [high] = (tonfall("classify", "Na ja", "--threshold", t).events for t in (0, 1))
    assert (low["label"], high["label"], low["score"]) == ("OFFENSE", "OTHER", high["score"])


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"model": "/nowhere"}, "No model bundle"),
        ({"http_port": "viele"}, "TONFALL_HTTP_PORT"),
        ({"redis_url": "http://:secret@localhost"}, "TONFALL_REDIS_URL"),
        ({"broker": "user:secret@localhost"}, "TONFALL_BROKER"),
        ({"output_topic": "tweets.raw"}, "must differ"),
        ({"sasl_password": "secret"}, "TONFALL_SASL_USERNAME"),
    ],
)
def test_a_bad_setting_gives_one_line_and_no_secret(settings, advice):
    done = tonfall("classify", "Hallo", **settings)
    [line] = done.stderr.splitlines()
    assert (done.returncode, advice in line, "secret" in line) == (1, True, False)


def test_a_post_cannot_steer_the_terminal():
    [event] = tonfall("classify", "Du Wichser\x1b]0;x\x07\x9b2J\r\u202e").events
    assert not set(describe(event)) & set("\x07\x9b\r\u202e")
    assert "\x1b]" not in describe(event)


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "zipfile", "-e", wheel, tmp_path / "site"], check=True)
    (tmp_path / "site" / "torch.py").write_text("raise ImportError('the demo needs no torch')")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    done = subprocess.run(
        [*TONFALL, "demo", "--seconds", "2"], cwd=elsewhere, capture_output=True,
        env={"PYTHONPATH": str(tmp_path / "site"), "TONFALL_INPUT_TOPIC": "not.for.the.demo"},
    )  # fmt: skip
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0, done.stderr
    assert {event["label"] for event in events} == {"OFFENSE", "OTHER"}
    assert {event["source"]["topic"] for event in events} == {"tweets.raw"}
    assert list(elsewhere.iterdir()) == []
