import csv
import json
import shutil
from pathlib import Path

import pytest
from confluent_kafka import TopicPartition

from models import TonfallError
from tests.support.stream import posts, tonfall
from worker.audit import replay
from worker.audit.manifest import verify_audit
from worker.audit.sources import FileSource
from worker.audit.topic_source import TopicSource
from worker.posts.files import PostFile
from worker.settings import Settings

MARKUP = '<img src=x onerror="window.hit=1"><script>window.hit=1</script> du Wichser'
LINES = [
    {"id": "<b>a</b>", "text": MARKUP, "created_at": "2026-05-01T10:00:00Z", "mine": "OFFENSE"},
    {"id": "=1+1", "text": "=HYPERLINK(1);=2", "created_at": "2026-05-03T10:00:00Z", "mine": 0},
    {"text": "@max Schönen Abend", "mine": "offense"},
    {"text": ""},
    {"limit": {"track": 1}},
    {"text": 5},
]


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, LINES)))
    return path


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_audit_adds_up_repeats_and_is_never_overwritten(file, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for out in (first, second):
        assert tonfall("replay", "--file", file, "--out", out, "--csv").returncode == 0
    assert contents(first) == contents(second)
    assert (first / "events.jsonl").read_text() == tonfall("classify", "--file", file).stdout
    counts = {"records": 6, "answered": 4, "skipped": 1, "rejected": 1, "offense": 1, "empty": 1}
    assert counts.items() <= manifest(first)["counts"].items()
    assert json.loads((first / "rejected.jsonl").read_text())["line"] == 6
    assert "never overwritten" in tonfall("replay", "--file", file, "--out", first).stderr
    assert contents(first) == contents(second)
    for delimiter in ",;":
        with (first / "events.csv").open(encoding="utf-8-sig", newline="") as sheet:
            cells = [cell for row in csv.reader(sheet, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
        assert any("HYPERLINK" in cell for cell in cells)

    assert tonfall("replay", "--verify", first).returncode == 0
    (first / "events.jsonl").write_text("")
    changed = tonfall("replay", "--verify", first)
    assert (changed.returncode, "events.jsonl has changed" in changed.stderr) == (1, True)


class Interrupted(Exception):  # noqa: N818
    pass


def interrupted_then_resumed(settings, source, out, monkeypatch):
    """Stops twice after a batch is written, but before its checkpoint."""
    monkeypatch.setattr(replay, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr("models.onnx_engine.OnnxEngine.batch_size", 40)
    request, seen = replay.Request(out, csv=True), []

    def progress(done):
        seen.append(done)
        if len(seen) in (3, 7):
            raise Interrupted

    for _ in range(2):
        with pytest.raises(Interrupted):
            replay.run_replay(settings, source, request, progress)
    with pytest.raises(TonfallError, match="unfinished audit of another"):
        replay.run_replay(settings, source, replay.Request(out), progress)
    replay.run_replay(settings, source, request, progress)
    assert seen[:4] == [40, 80, 120, 120]


def test_a_file_audit_resumes_with_no_gap_or_duplicate(tmp_path, monkeypatch):
    (file := tmp_path / "many.jsonl").write_bytes(b"\n".join(post["value"] for post in posts(300)))
    interrupted_then_resumed(
        Settings(), FileSource(PostFile(file)), tmp_path / "resumed", monkeypatch
    )
    tonfall("replay", "--file", file, "--out", tmp_path / "whole", "--csv")
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")


def test_a_range_of_a_topic_equals_the_live_events(stream, monkeypatch):
    stream.create(stream.raw, retention_ms=-1)
    day = 1_780_000_000_000  # 2026-05-28T20:26:40Z
    # Timestamps that do not rise with the offsets.
    stream.produce(
        [post | {"timestamp": day + n * 7 % 600 * 1000} for n, post in enumerate(posts(600))]
    )
    stream.start()
    stream.drain()
    before = stream.committed(), stream.ends(stream.labeled)
    settings, out = Settings(**stream.settings), stream.folder / "audit"
    source = TopicSource(settings, "2026-05-28T20:28:20Z", "2026-05-28T20:33:20Z")
    interrupted_then_resumed(settings, source, out, monkeypatch)
    live = [r.value() for r in stream.records(stream.labeled)]
    wanted = [value for value in live if 100 <= int(json.loads(value)["id"]) * 7 % 600 < 400]
    assert sorted((out / "events.jsonl").read_bytes().splitlines()) == sorted(wanted)
    assert (len(wanted), manifest(out)["warnings"]) == (300, [])
    assert (stream.committed(), stream.ends(stream.labeled)) == before

    [deleted] = stream.admin.delete_records([TopicPartition(stream.raw, 1, 50)]).values()
    deleted.result()
    cut = stream.run("replay", "--from", "2026-05-01", "--out", out := stream.folder / "cut")
    assert "Retention has removed partition 1 up to offset 50" in cut.stderr
    assert [span["cut_by_retention"] for span in manifest(out)["input"]["partitions"]] == [
        False,
        True,
        False,
    ]


def test_the_report_in_a_browser_with_labels_and_a_comparison(file, tmp_path, browser):
    out = tmp_path / "audit"
    options = ("--labels", "mine", "--compare", "fast", "--threshold", 0)
    assert tonfall("replay", "--file", file, "--out", out, *options).returncode == 0
    assert manifest(out)["flips"]["newly_cleared"] == 2
    wanted = {"decided": 3, "precision": 0.6667, "recall": 1, "missed": 0, "wrongly_flagged": 1}
    assert wanted.items() <= manifest(out)["labels"].items()
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    assert MARKUP in page.locator(".post p").all_inner_texts()
    assert "Wichser" in page.locator("mark").all_inner_texts()
    assert (page.locator("img, script").count(), len(requests)) == (0, 1)
    assert page.locator(".columns").first.locator("i").count() == 49


def test_an_audit_of_format_1_still_verifies(tmp_path):
    assert (
        verify_audit(shutil.copytree(Path(__file__).parent / "stored/audit-1", tmp_path / "a")) == 2
    )
