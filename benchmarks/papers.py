"""Trains and scores both papers' networks, and prints the tables of docs/papers.md.

Bundles that `--out` already holds are used again, so an interrupted run goes on.
"""

import argparse
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

from models import Classifier
from training import evaluation
from training.job import Job
from training.networks import NETWORKS
from training.train import train

PUBLISHED = {
    "gru": "74.9 / 46.2 / 67.9",
    "gru-attention": "74.6 / 50.2 / 69.5",
    "cnn2d": "73.3 / 45.0 / 68.9",
}


def measure(bundle: Path, data: Path) -> dict[str, Any]:
    examples = evaluation.germeval_examples(data, validation=False)
    texts, classifier = [example.text for example in examples], Classifier(bundle)
    start = time.process_time()
    classifier.classify(texts)
    speed = len(texts) / (time.process_time() - start)
    report = evaluation.score(classifier, examples, classifier.classify(texts, all_stages=True))
    return {"speed": speed, **report["subtasks"]}


def spread(values: list[float]) -> str:
    return f"{mean(values):.1f}" + (f" ({min(values):.1f}–{max(values):.1f})" * (len(values) > 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("build/papers"))
    options = parser.parse_args()
    bundles = {
        arch: {
            seed: options.out / f"{arch}-{seed}"
            for seed in (1, 2, 3)[: 3 if arch in PUBLISHED else 1]
        }
        for arch in sorted(NETWORKS, key=lambda arch: arch not in PUBLISHED)
    }
    for arch, seeds in bundles.items():
        for seed, bundle in seeds.items():
            if not bundle.exists():
                train(Job(arch, options.data, bundle, seed=seed))
    results = {
        arch: [measure(b, options.data) for b in seeds.values()] for arch, seeds in bundles.items()
    }

    print("| `--arch` | Seeds | I | II | III | Paper's I / II / III | Posts per CPU-second |")
    print("|---|---|---|---|---|---|---|")
    for arch, runs in results.items():
        scores = [
            spread([run[task]["official_f"]["value"] for run in runs])
            for task in ("I", "II", "III")
        ]
        speed = f"{round(median(run['speed'] for run in runs), -1):,.0f}"
        print(
            "|",
            " | ".join([f"`{arch}`", str(len(runs)), *scores, PUBLISHED.get(arch, ""), speed]),
            "|",
        )
    print("\n| F1 of a rare class | `gru` | `gru-attention` |\n|---|---|---|")
    for task, name in (("II", "PROFANITY"), ("III", "IMPLICIT")):
        cells = [
            spread([run[task]["classes"][name]["f1"] for run in results[arch]])
            for arch in ("gru", "gru-attention")
        ]
        print("|", " | ".join([name.capitalize(), *cells]), "|")


if __name__ == "__main__":
    main()
