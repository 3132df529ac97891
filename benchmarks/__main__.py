"""`make bench`: every measurement of docs/performance.md, in one run."""

import argparse
import json
import os
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

from benchmarks import classifiers, files, streams
from benchmarks.common import load_texts
from tests.support.services import Kafka


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=Path, required=True, help="Parquet, or a file of posts")
    parser.add_argument("--data", type=Path, help="GermEval, to train the linear peers")
    parser.add_argument("--out", type=Path, default=Path("build/bench.json"))
    parser.add_argument("parts", nargs="*", help="run only these")
    options = parser.parse_args()
    texts, results = load_texts(options.posts), {}
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kafka = cache(lambda: stack.enter_context(Kafka(folder)))
        parts = {
            "network": lambda: classifiers.network(texts),
            "commands": lambda: files.commands(folder, texts[:100_000]),
            "formats": lambda: files.formats(folder, texts),
            "traffic": lambda: files.traffic(folder, texts),
            "linear": lambda: classifiers.linear(options.data, texts) if options.data else {},
            "bert": lambda: classifiers.bert(folder, texts),
            "throughput": lambda: streams.throughput(kafka(), folder, texts),
            "latency": lambda: streams.latency(kafka(), folder, texts),
            "backlog": lambda: streams.backlog(kafka(), folder, texts),
            "clients": lambda: streams.clients(kafka(), folder, texts),
        }
        if unknown := set(options.parts) - set(parts):
            parser.error(f"no part {unknown}; choose from {', '.join(parts)}")
        for part in options.parts or parts:
            results[part] = parts[part]()
            print(f"\n{part}")
            for name, found in results[part].items():
                print(
                    "  {:55}{median:12,.2f}  ({low:,.2f} to {high:,.2f})".format(name, **found),
                    flush=True,
                )
            options.out.write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
