"""The `tonfall` command. Each command imports what it needs when it runs, to start quickly."""

import gc
import os
import sys

import typer

# numpy's threads would spin beside every worker process, and nothing here needs them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Imports leave no garbage worth a collection.
gc.disable()

from models import TonfallError
from worker.cli import model_commands, post_commands, stream_commands
from worker.cli.terminal import complain

app = typer.Typer(
    help="Moderation for German social media: offensive or not, what kind, and which words.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    stream_commands.demo,
    stream_commands.worker,
    post_commands.classify,
    post_commands.send,
    stream_commands.tail,
    post_commands.replay,
    stream_commands.dashboard,
    model_commands.train,
    model_commands.evaluate,
    model_commands.data,
    post_commands.schema,
):
    app.command()(command)

gc.freeze()
gc.enable()


def main() -> None:
    try:
        app(prog_name="tonfall")
    except (TonfallError, OSError) as error:
        complain(str(error))
        sys.exit(1)
    finally:
        # Skips the collections at exit. With torch, that would print a list of leaked objects.
        if "torch" not in sys.modules:
            gc.freeze()
