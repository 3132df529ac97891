"""An evaluation's report as tables, for people."""

from collections.abc import Iterable, Iterator
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from worker.cli.terminal import inert


def _figure(figure: dict[str, Any]) -> str:
    digits = 3 if figure["interval"][1] < 1 else 1
    value, low, high = (f"{n:.{digits}f}" for n in (figure["value"], *figure["interval"]))
    return f"{value} ({low} to {high})"


def _figures(section: dict[str, Any], prefix: str = "") -> Iterator[list[str]]:
    for name, part in section.items():
        if part and "interval" in part:
            yield [prefix + name.replace("_", " "), _figure(part)]
        elif part:
            yield from _figures(part, f"{name.replace('_', ' ')}: ")


def print_report(report: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)

    def table(title: str, columns: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
        shown = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
        for row in rows:
            shown.add_row(*(inert(str(cell)) for cell in row))
        console.print(title, shown)

    console.print(f"{report['model']}; ranges are 95% bootstrap intervals\n")
    for name, task in report["subtasks"].items():
        classes = task["classes"]
        title = f"Subtask {name}: official F {_figure(task['official_f'])}"
        table(
            title,
            ["class", "precision", "recall", "F1", "posts"],
            ([c, *v.values()] for c, v in classes.items()),
        )
        rows = ([truth, *counts] for truth, counts in zip(classes, task["confusion"], strict=True))
        table("Confusion", ["true \\ said", *classes], rows)
    console.print(f"Expected calibration error: {_figure(report['calibration_error'])}\n")
    for name in ("thresholds", "words"):
        if report.get(name):
            table(name.capitalize(), report[name][0], (row.values() for row in report[name]))
    for name in ("deletion", "hatecheck", "austrotox"):
        if name in report:
            table(name.capitalize(), ["measure", "value"], _figures(report[name]))
