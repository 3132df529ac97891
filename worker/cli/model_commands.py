"""Commands that make and judge bundles."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from models import TonfallError, open_bundle
from models.errors import needs_extra
from worker.cli.options import FIELDS, Encoding, with_settings
from worker.cli.terminal import complain
from worker.posts.files import PostFile
from worker.posts.labels import labelled_posts
from worker.settings import Settings

if TYPE_CHECKING:
    from training.datasets import Example

Data = Annotated[
    Path,
    typer.Option(help="A folder with the GermEval files, or your own file of texts and labels."),
]
Labels = Annotated[str, typer.Option(help="The label's column in your own file.")]


def _own_examples(
    settings: Settings, data: Path, labels: str, encoding: str | None
) -> list[Example] | None:
    from training.datasets import Example

    if data.is_dir():
        return None
    posts = labelled_posts(PostFile(data, settings.fields, encoding), labels)
    if examples := [Example(*post) for post in posts]:
        return examples
    raise TonfallError(f"{data} holds no posts.")


@with_settings(*FIELDS)
def train(
    settings: Settings,
    data: Data,
    out: Annotated[Path, typer.Option(help="The new bundle's folder.")],
    arch: Annotated[
        str | None,
        typer.Option(
            help="fast (the default), accurate, vectors, or a paper's network: gru, gru-attention, "
            "pooled-gru, lstm-gru-attention, cnn2d, gru-capsule, lstm-capsule-attention."
        ),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Else the recipe's own.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 1,
    start: Annotated[str | None, typer.Option("--from", help="Go on from this bundle.")] = None,
    vectors: Annotated[str, typer.Option(help="A fastText .bin or .vec, or a bundle.")] = "vectors",
    corpus: Annotated[
        Path | None, typer.Option(exists=True, help="Unlabelled posts (Parquet, column text).")
    ] = None,
    teacher: Annotated[str, typer.Option(help="The bundle that labels the corpus.")] = "accurate",
    scores: Annotated[Path, typer.Option(help="Where the teacher's scores are kept.")] = Path(
        "teacher-scores"
    ),
    exclude: Annotated[
        list[Path] | None, typer.Option(exists=True, help="JSON Lines of texts never to train on.")
    ] = None,
    labels: Labels = "label",
    encoding: Encoding = None,
) -> None:
    """Train a bundle. Run the same command again to resume."""
    own = _own_examples(settings, data, labels, encoding)
    parent = open_bundle(start) if start else None
    with needs_extra("train"):
        from training.job import Job
        from training.train import train as run

    job = Job(
        arch=arch or (parent.manifest.get("arch", "fast") if parent else "fast"),
        data=data, out=out.resolve(), own=own, epochs=epochs, seed=seed, start=parent,
        vectors=vectors, corpus=corpus, teacher=teacher, scores=scores, exclude=exclude or [],
        base_model=settings.base_model,
    )  # fmt: skip
    complain(f"Wrote {run(job).id}: use it with --model {job.out}")


@with_settings("model", "threshold", *FIELDS)
def evaluate(
    settings: Settings,
    data: Data,
    validation: Annotated[
        bool, typer.Option("--validation", help="Use the shipped bundles' validation split.")
    ] = False,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="Add HateCheck and the checks of highlights.")
    ] = False,
    words: Annotated[
        bool, typer.Option("--words", help="Add the words with the highest mean attention.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, as when piped.")] = False,
    labels: Labels = "label",
    encoding: Encoding = None,
) -> None:
    """Score a bundle on the 2019 test sets, or on your own labels."""
    from training import evaluation
    from training import robustness as checks
    from worker.cli.tables import print_report

    examples = _own_examples(settings, data, labels, encoding)
    examples = examples or evaluation.germeval_examples(data, validation)
    classifier, texts = settings.pipeline().classifier, [example.text for example in examples]
    verdicts = evaluation.judge(classifier, texts, all_stages=True)
    report = evaluation.score(classifier, examples, verdicts)
    if robustness:
        report["deletion"] = checks.deletion(classifier, texts, verdicts)
    if robustness and data.is_dir() and not validation:
        report["hatecheck"] = checks.hatecheck(classifier, data)
        report["austrotox"] = {"heaviest_is_vulgar": checks.vulgar_highlights(classifier, data)}
    if words:
        report["words"] = checks.attended_words(classifier, texts)
    if as_json or not sys.stdout.isatty():
        typer.echo(json.dumps(report))
    else:
        print_report(report)


def data(
    out: Annotated[Path, typer.Option(help="Where the sets go.")] = Path("data"),
    mirror: Annotated[
        str, typer.Option(help="The server that holds the sets' repositories.")
    ] = "https://raw.githubusercontent.com",
) -> None:
    """Download the public data sets, check their hashes, and print their terms."""
    from training.downloads import SETS, download

    download(SETS, out, mirror)
