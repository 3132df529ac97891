"""The one error that is meant for users."""

from collections.abc import Iterator
from contextlib import contextmanager


class TonfallError(Exception):
    """A fault that the user can mend. Its message is one line: the cause, and what to do."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TonfallError(
            f'{error.name} is not installed: run `pip install ".[{extra}]"` in a clone of Tonfall.'
        ) from error
