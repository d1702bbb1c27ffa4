"""The figures of the model card: ``python -m experiments.shipped.evaluate``."""

from __future__ import annotations

from pathlib import Path

import polars as pl
import typer

from bootstrap.corpus import read_blocks
from bootstrap.evaluation import evaluate_model, scores
from bootstrap.joint.labelled import read_labelled
from bootstrap.joint.model import JointModel
from bootstrap.joint.storage import load_model
from bootstrap.snowball.plots import figure

SETS = ("culotta", "knowledgenet", "redocred", "bioblocks")
SAMPLE_SIZE = 200
LEAST_OF_A_TYPE = 5
CONTEXT = 140


def main(
    data: Path = Path("../shared/data"),
    model: Path | None = None,
    plot: Path = Path("docs/images/reliability.svg"),
    sample: Path = Path("runs/web-sample.txt"),
    seed: int = 0,
) -> None:
    """Print the dev figures, draw the reliability plot, and write a sample of web facts to be judged."""
    joint = load_model(model)
    judged = {
        name: evaluate_model(joint, read_labelled(data / "gold" / f"{name}-dev.jsonl")) for name in SETS
    }
    for name, outcomes in judged.items():
        sure = outcomes.filter(pl.col("probability") >= 0.9)["outcome"] == "right"
        figures = "precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*scores(outcomes))
        print(f"{name}-dev: {figures}; right at 0.9 or more: {sure.sum()} of {len(sure)}")
    _draw_reliability({name: judged[name] for name in SETS[:2]}, plot)
    _write_web_sample(joint, data, sample, seed)
    _print_bioguide_years(joint, data)


def _draw_reliability(judged: dict[str, pl.DataFrame], path: Path) -> None:
    with figure(path, 1) as (axes,):
        axes.plot([0.5, 1], [0.5, 1], ":", color="grey")
        for name, outcomes in judged.items():
            bins = (
                outcomes.drop_nulls("probability")
                .group_by(bin=(pl.col("probability") * 10).floor().clip(upper_bound=9))
                .agg(pl.mean("probability"), right=(pl.col("outcome") == "right").mean())
                .sort("bin")
            )
            axes.plot(bins["probability"], bins["right"], "o-", label=f"{name}-dev")
        axes.set(xlabel="probability given", ylabel="share of judged facts that are right")
        axes.legend()


def _write_web_sample(model: JointModel, data: Path, path: Path, seed: int) -> None:
    """A uniform sample, but for a few facts of each type, which come first."""
    blocks = pl.concat(read_blocks([data / "corpus" / "web.jsonl.gz"]))
    facts = model.summarize(blocks).facts.sample(fraction=1, shuffle=True, seed=seed)
    facts = facts.sort(pl.int_range(pl.len()).over("type") >= LEAST_OF_A_TYPE, maintain_order=True)
    texts, lines = dict(blocks.select("id", "text").iter_rows()), []
    for number, fact in enumerate(facts.head(SAMPLE_SIZE).iter_rows(named=True), 1):
        before, after = texts[fact["block"]][: fact["start"]], texts[fact["block"]][fact["end"] :]
        context = f"{before[-CONTEXT:]}[[{fact['value']}]]{after[: CONTEXT // 2]}"
        lines.append(f"{number} | {fact['person']} | {fact['type']} | {context}\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8")


def _print_bioguide_years(model: JointModel, data: Path) -> None:
    path = data / "gold" / "bioguide-dev.jsonl.gz"
    facts = pl.concat(model.summarize(batch).facts for batch in read_blocks([path]))
    likeliest = facts.sort("probability").group_by("block", "type").last()
    for kind in ("birth_date", "death_date"):
        gold = pl.read_ndjson(path).drop_nulls(kind)
        paired = gold.join(likeliest.filter(type=kind), left_on="id", right_on="block")
        right = (paired[kind].str.head(4) == paired["normalized"].str.head(4)).sum()
        print(
            f"bioguide-dev: the year of {kind} is right for {right} of {len(gold)} ({right / len(gold):.3f})"
        )


if __name__ == "__main__":
    typer.run(main)
