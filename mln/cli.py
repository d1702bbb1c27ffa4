"""The `mln` command."""

from __future__ import annotations

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import mln
from mln.commands import alchemy, output
from mln.commands import options as o
from mln.console import note, progress, run_command
from mln.errors import InputError
from mln.files import refuse_overwrite
from mln.inference.dispatch import Settings
from mln.learning.training import MAX_ITERATIONS, TOLERANCE
from mln.results import Answer

DEFAULTS = Settings()

app = typer.Typer(
    help="Markov logic: check a model, answer queries, and learn weights.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _load(
    path: str, split_clauses: bool, databases: Sequence[str] = (), result: Path | None = None
) -> mln.Model:
    model = mln.Model.load(path, split_clauses=split_clauses)
    refuse_overwrite([result] if result else [], [path, *model.files, *databases])
    if result and result.is_dir():
        raise InputError("is a folder; name a file to write", result)
    return model


def _report(answer: mln.Marginals | mln.MostProbable, count: int) -> None:
    for line in answer.notes:
        note(line)
    if not count and not answer.is_settled:
        advice = (
            "check its constants, and that the evidence or a domain such as person = {A, B} supplies them"
        )
        raise InputError(f"no atom of {', '.join(answer)} exists; {advice}", "query")
    if not count:
        note(f"the evidence settles every atom of {', '.join(answer)}; --candidates asks about listed atoms")


@app.command(epilog=alchemy.HELP)
def check(
    model: Annotated[str, Argument(metavar="MODEL", help="The .mln file.")],
    evidence: o.Evidence = None,
    query: Annotated[
        list[str] | None, Option("-q", "--query", metavar="PREDS", help="The open predicates.")
    ] = None,
    open: o.Open = None,
    closed: o.Closed = None,
    candidates: o.Candidates = False,
    split_clauses: o.Split = False,
    seed: Annotated[int, Option(hidden=True)] = 0,
) -> None:
    """List every error and doubtful formula; with evidence, also the ground network's size."""
    with progress("Checking"):
        reading = mln.Reading(open=open or (), closed=closed or (), candidates=candidates)
        report = mln.check(model, o.files_of(evidence), query or (), split_clauses=split_clauses, **reading)
    for error in report.errors:
        note(str(error))
    print(report.findings)
    if report.errors:
        raise typer.Exit(1)


@app.command(epilog=alchemy.HELP)
def infer(
    input: o.Input,
    query: o.Query,
    evidence: o.Evidence = None,
    result: o.Result = None,
    method: o.Method = DEFAULTS.method,
    samples: o.Samples = DEFAULTS.samples,
    seed: o.Seed = 0,
    time_limit: o.TimeLimit = DEFAULTS.time_limit,
    open: o.Open = None,
    closed: o.Closed = None,
    candidates: o.Candidates = False,
    split_clauses: o.Split = False,
) -> None:
    """The probability of each query atom that the evidence leaves open."""
    with progress("Inferring"):
        files, reading = (
            o.files_of(evidence),
            mln.Reading(open=open or (), closed=closed or (), candidates=candidates),
        )
        model = _load(input, split_clauses, files, result)
        marginals = model.infer(
            files, query, method=method, samples=samples, seed=seed, time_limit=time_limit, **reading
        )
        answers = marginals.answers()
    _report(marginals, len(answers))
    lines = [f"{answer.atom} {output.spell_probability(answer.probability)}" for answer in answers]
    output.write_records(result, Answer._fields, answers, lines)


@app.command("map", epilog=alchemy.HELP)
def most_probable(
    input: o.Input,
    query: o.Query,
    evidence: o.Evidence = None,
    result: o.Result = None,
    all_atoms: Annotated[bool, Option("--all-atoms", help="Write every open atom, with 1 or 0.")] = False,
    time_limit: o.TimeLimit = DEFAULTS.time_limit,
    seed: o.Seed = 0,
    open: o.Open = None,
    closed: o.Closed = None,
    candidates: o.Candidates = False,
    split_clauses: o.Split = False,
    samples: Annotated[int, Option(hidden=True)] = 0,  # Alchemy's -maxSteps, which an exact solver can ignore
) -> None:
    """The open query atoms that are true in the most probable world."""
    with progress("Searching"):
        files, reading = (
            o.files_of(evidence),
            mln.Reading(open=open or (), closed=closed or (), candidates=candidates),
        )
        world = _load(input, split_clauses, files, result).map(
            files, query, time_limit=time_limit, seed=seed, **reading
        )
        truths = world.truths()
    _report(world, len(truths))
    if all_atoms:
        records = [(atom, int(truth)) for atom, truth in truths.items()]
        output.write_records(result, ["atom", "probability"], records, [f"{atom} {n}" for atom, n in records])
    else:
        atoms = [atom for atom, truth in truths.items() if truth]
        output.write_records(result, ["atom"], [(atom,) for atom in atoms], atoms)


def _predicates(model: mln.Model, query: list[str]) -> list[str]:
    everything = [name for name, declared in model.predicates.items() if declared.kind == "predicate"]
    guards = {declared.where for declared in model.predicates.values()}
    return [name for name in everything if name not in guards] if query == [alchemy.ALL_PREDICATES] else query


@app.command(epilog=alchemy.HELP)
def learn(
    input: o.Input,
    training: o.Worlds,
    query: o.Predicates,
    output_file: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="The model, with its weights.")
    ],
    objective: o.Objective = "pseudo-likelihood",
    l1: Annotated[
        float, Option("--l1", metavar="X", help="Penalty on sum |w|; it makes weights exactly 0.")
    ] = 0.5,
    l2: Annotated[float, Option("--l2", metavar="X", help="Penalty on half of sum w^2.")] = 0.0,
    anchored: Annotated[
        bool, Option("--anchored", help="Centre the penalties on the file's weights.")
    ] = False,
    latent: o.Latent = None,
    no_unit_clauses: o.NoUnits = False,
    max_iterations: Annotated[int, Option(metavar="N", min=1, help="Of the optimiser.")] = MAX_ITERATIONS,
    tolerance: Annotated[
        float, Option(metavar="X", min=0, help="Stop at a smaller relative gain.")
    ] = TOLERANCE,
    separate_worlds: o.Separate = False,
    candidates: o.Candidates = False,
    split_clauses: o.Split = False,
    seed: o.Seed = 0,
    closed: o.AlreadyClosed = None,
) -> None:
    """Learn the weights, and write the model again with them filled in."""
    with progress("Learning") as update:
        model = _load(input, split_clauses, o.files_of(training), output_file)
        fit = model.fit(
            o.worlds_of(training, separate_worlds),
            _predicates(model, query),
            objective=objective,
            l1=l1,
            l2=l2,
            anchored=anchored,
            latent=latent or (),
            unit_clauses=not no_unit_clauses,
            candidates=candidates,
            max_iterations=max_iterations,
            tolerance=tolerance,
            seed=seed,
            progress=update,
        )
    fit.model.save(output_file)
    note(str(fit.report))


@app.command(epilog=alchemy.HELP)
def explain(
    atom: Annotated[str, Argument(metavar="ATOM", help="A ground atom, such as 'Smokes(Bob)'.")],
    input: o.Input,
    query: o.Predicates,
    evidence: o.Evidence = None,
    top: Annotated[int, Option(metavar="N", min=1, help="How many ground formulas to show.")] = 25,
    samples: o.Samples = DEFAULTS.samples,
    seed: o.Seed = 0,
    open: o.Open = None,
    closed: o.Closed = None,
    candidates: o.Candidates = False,
    split_clauses: o.Split = False,
) -> None:
    """Which ground formulas moved an atom's probability, and by how much."""
    with progress("Explaining"):
        reading = mln.Reading(open=open or (), closed=closed or (), candidates=candidates)
        found = _load(input, split_clauses).explanation(
            o.files_of(evidence), query, atom, samples=samples, seed=seed, **reading
        )
    print(found.atom, output.spell_probability(found.probability))
    rows = [(one.effect, one.log_odds, one.weight, one.line, one.formula) for one in found.reasons[:top]]
    print(
        output.table(["effect", "log odds", "weight", "line", "ground formula"], rows)
        if rows
        else "no formula moves it"
    )
    if len(found.reasons) > top:
        print(f"and {len(found.reasons) - top:,} smaller ones; --top shows more")
    if not found.is_exact:
        note("the effects are estimates, which take the atom's neighbours as independent")


@app.command()
def evaluate(
    result: Annotated[Path, Argument(metavar="RESULT", help="The output of infer or map.")],
    truth: Annotated[str, Argument(metavar="TRUTH", help="A .db file; unlisted atoms are false.")],
    seed: Annotated[int, Option(hidden=True)] = 0,
) -> None:
    """Average precision, mean log-likelihood and F1 of a result."""
    scores = mln.evaluate(result, *(o.files_of([truth]) or [truth]))
    header = [
        "predicate",
        "atoms",
        "true",
        "average precision",
        "log-likelihood",
        "precision",
        "recall",
        "F1",
    ]
    print(output.table(header, [(name, *row) for name, row in scores.items()]))


@app.command(epilog=alchemy.HELP)
def cv(
    input: o.Input,
    training: o.Worlds,
    query: o.Predicates,
    l1: Annotated[str, Option("--l1", metavar="X,Y,...", help="The L1 penalties to compare.")] = "0.5",
    l2: Annotated[str, Option("--l2", metavar="X,Y,...", help="The L2 penalties to compare.")] = "0",
    result: Annotated[
        Path | None, Option("-r", "--result", metavar="FILE", help="Also write each world's scores.")
    ] = None,
    objective: o.Objective = "pseudo-likelihood",
    method: o.Method = DEFAULTS.method,
    samples: o.Samples = DEFAULTS.samples,
    seed: o.Seed = 0,
    latent: o.Latent = None,
    no_unit_clauses: o.NoUnits = False,
    separate_worlds: o.Separate = False,
    candidates: o.Candidates = False,
    split_clauses: o.Split = False,
    closed: o.AlreadyClosed = None,
) -> None:
    """Hold out each world in turn, and compare penalties by their mean scores."""
    import polars as pl

    with progress("Cross-validating") as update:
        model = _load(input, split_clauses, o.files_of(training), result)
        folds = model.cross_validate(
            o.worlds_of(training, separate_worlds),
            _predicates(model, query),
            l1=o.numbers_of(l1, "--l1"),
            l2=o.numbers_of(l2, "--l2"),
            objective=objective,
            method=method,
            samples=samples,
            seed=seed,
            latent=latent or (),
            unit_clauses=not no_unit_clauses,
            candidates=candidates,
            progress=update,
        )
    if result:
        output.write_records(result, folds.columns, folds.rows(), [output.table(folds.columns, folds.rows())])
    means = (
        pl.col("nonzero", "average_precision", "log_likelihood", "f1")
        .fill_nan(None)
        .mean()
        .fill_null(float("nan"))
    )
    summary = folds.group_by("l1", "l2", maintain_order=True).agg(means, each=pl.col("average_precision"))
    each = [f"AP {number + 1}" for number in range(folds["world"].n_unique())]
    rows = [
        (f"{one:g}", f"{other:g}", round(count), *scores, *by_world)
        for one, other, count, *scores, by_world in summary.rows()
    ]
    print(output.table(["l1", "l2", "non-zero", "average precision", "log-likelihood", "F1", *each], rows))


def main(arguments: Sequence[str] | None = None) -> None:
    def run() -> None:
        translation = alchemy.translate(list(sys.argv[1:] if arguments is None else arguments))
        for line in translation.notes:
            note(line)
        app(translation.arguments, prog_name="mln")

    if arguments is None:
        gc.disable()  # A run makes millions of objects that live to its end, and almost no cycles.
    try:
        run_command(run)
    finally:
        if arguments is None:
            gc.freeze()  # Spares the collection at exit.
