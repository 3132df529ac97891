"""Progress on standard error: a bar on a terminal, else a line a minute."""

import time
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.progress import track

_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def report(line: str) -> None:
    _console.print(line)


def progress[Item](items: Sequence[Item], title: str) -> Iterator[Item]:
    if _console.is_terminal:
        yield from track(items, title, console=_console, transient=True)
        return
    reported = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - reported > 60:
            report(f"{title}: {done} of {len(items)}")
            reported = time.monotonic()
        yield item
