"""The ``biosnowball`` command."""

import gc
import os

import typer

from bootstrap.commands.attributes import attributes, train_attributes
from bootstrap.commands.blocks import blocks
from bootstrap.commands.demo import demo
from bootstrap.commands.evaluate import evaluate
from bootstrap.commands.explain import evidence, explain
from bootstrap.commands.export import export
from bootstrap.commands.seeds import seeds
from bootstrap.commands.site import site
from bootstrap.commands.summarize import summarize
from bootstrap.commands.train import train

app = typer.Typer(
    help="Facts and biographies from text, with Markov logic.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo,
    blocks,
    seeds,
    train,
    summarize,
    attributes,
    train_attributes,
    site,
    export,
    evaluate,
    explain,
    evidence,
):
    app.command()(command)


def main() -> None:
    # Our matrices are too small for BLAS's threads, which spin from the moment that NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # or a fifth of the start-up goes to collecting while libraries load

    from mln.console import run_command

    run_command(app)
    gc.freeze()  # spares a last sweep over every object
