"""Logs go to standard error: JSON, or plain lines on a terminal. They never hold a post's text."""

import logging
import sys
import traceback
from functools import cache
from typing import Any

import structlog
from structlog.typing import EventDict

# These repeat every retry of a fault that Tonfall reports once, and may quote records.
_LIBRARIES = ("faust", "mode", "aiokafka", "kafka", "aiohttp", "asyncio")


def _frames_only(_logger: Any, _level: str, entry: EventDict) -> EventDict:
    """An exception's message may quote a post, so keep only its type and where it arose."""
    error = entry.pop("exc_info", None)
    error = error[1] if isinstance(error, tuple) else error
    if isinstance(error, BaseException):
        frames = traceback.extract_tb(error.__traceback__)
        entry["error"] = type(error).__name__
        entry["frames"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
    return entry


@cache
def logger() -> Any:
    stamps: list[Any] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper("iso")]
    render: Any = (
        structlog.dev.ConsoleRenderer()
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    formatter = structlog.stdlib.ProcessorFormatter
    handler = logging.StreamHandler()
    handler.setFormatter(
        formatter(processors=[formatter.remove_processors_meta, *stamps, _frames_only, render])
    )
    logging.getLogger().addHandler(handler)
    logging.getLogger("tonfall").setLevel(logging.INFO)
    for name in _LIBRARIES:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    return structlog.wrap_logger(
        logging.getLogger("tonfall"), [formatter.wrap_for_formatter], structlog.stdlib.BoundLogger
    )
