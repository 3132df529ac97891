"""The commands that need no broker, on every format and on awkward posts."""

import csv
import gzip
import random
import re
import shutil
import string
import time
from itertools import cycle, islice

import openpyxl
import orjson

from benchmarks.common import RUNS, command, record, summary, write_lines
from models import Classifier


def commands(folder, texts):
    file, runs = write_lines(folder / "posts.jsonl", texts), []
    for run in range(RUNS):
        classify = command("classify", "--file", file)
        assert classify.lines == len(texts)
        replay = command("replay", "--file", file, "--out", folder / f"audit-{run}")
        shutil.rmtree(folder / f"audit-{run}")
        runs.append((len(texts) / classify.cpu, len(texts) / replay.cpu, classify.cpu / replay.cpu))
    names = (
        "classify --file: per_cpu_second",
        "replay --file: per_cpu_second",
        "replay / classify",
    )
    results = {
        name: summary(values) for name, values in zip(names, zip(*runs, strict=True), strict=True)
    }
    results["one text: seconds"] = summary(
        [command("classify", "Guten Tag").wall for _ in range(7)]
    )
    for count in (100_000, 1_000_000):
        write_lines(file, islice(cycle(texts), count))
        results[f"classify, {count} posts: megabytes"] = summary(
            [command("classify", "--file", file).megabytes]
        )
    return results


def _write(path, texts):
    rows = [["id", "text"], *enumerate(texts)]
    if path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(rows)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for number, text in rows:
            sheet.append([number, " " + re.sub("[\0-\x1f]", " ", text)])
        book.save(path)
    elif path.suffix == ".txt":
        path.write_text("\n".join(" ".join(text.split()).lstrip("{[") for text in texts), "utf-8")
    elif path.suffix == ".js":
        tweets = [{"tweet": {"id_str": str(n), "full_text": text}} for n, text in enumerate(texts)]
        path.write_bytes(
            b"window.YTD.tweets.part0 = " + orjson.dumps(tweets, option=orjson.OPT_INDENT_2)
        )
    else:
        lines = [record(number, text) for number, text in enumerate(texts)]
        array = b"[" + b",".join(lines) + b"]"
        path.write_bytes(array if path.suffix == ".json" else gzip.compress(b"\n".join(lines), 1))
    return path


def formats(folder, texts):
    """Posts per CPU-second of `classify --file`, start included, at two sizes."""
    results = {}
    for ending in ("jsonl.gz", "json", "js", "csv", "tsv", "xlsx", "txt"):
        for count in (3000, 30_000):
            cost = command("classify", "--file", _write(folder / f"posts.{ending}", texts[:count]))
            results[f"{ending}, {count} posts"] = summary([cost.lines / cost.cpu])
    return results


def traffic(folder, texts):
    """Microseconds a word in the classifier, which starts cold, at two sizes."""
    rng, sample = random.Random(0), texts[:100_000]

    def unseen(_):
        return "".join(rng.choices(string.ascii_lowercase, k=9))

    verdicts = Classifier("fast").classify(sample)
    kinds = {
        "usual": sample[:20_000],
        "all offensive": [t for t, v in zip(sample, verdicts, strict=True) if v.highlights][
            :20_000
        ],
        "distinct mentions": [re.sub("(?<=@)user", unseen, text) for text in sample[:20_000]],
        "never-seen words": [re.sub(r"\w+", unseen, text) for text in sample[:20_000]],
        "400 posts in one": [" ".join(sample[at : at + 400]) for at in range(0, 20_000, 400)],
    }
    results = {}
    for name, posts in kinds.items():
        for part in (posts[: len(posts) // 10], posts):
            classifier, began = Classifier("fast"), time.process_time()
            classifier.classify(part)
            cost = (time.process_time() - began) * 1e6 / sum(len(text.split()) for text in part)
            results[f"{name}, {len(part)} posts"] = summary([cost])
    return results
