"""The ``biosnowball`` command."""

import typer

from bootstrap.commands.blocks import blocks
from bootstrap.commands.demo import demo
from bootstrap.commands.evaluate import evaluate
from bootstrap.commands.seeds import seeds
from bootstrap.commands.summarize import summarize
from bootstrap.commands.train import train
from mln.console import run_command

app = typer.Typer(
    help="Facts and biographies from text, with Markov logic.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (demo, blocks, seeds, train, summarize, evaluate):
    app.command()(command)


def main() -> None:
    run_command(app)
