"""Garera and Yarowsky's Tables 1 to 4, as Markdown: python -m experiments.attributes.tables [--data DIR]

Two settings stand beside the paper's figures: its own (100 seeds from train and 100 test names from dev,
averaged over draws), and all train people (the shipped model) on all of dev.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import typer

import mln
from bootstrap.attributes.domains import ATTRIBUTES, LISTED
from bootstrap.attributes.knowledge import read_knowledge
from bootstrap.attributes.model import BACK_OFFS, DEFAULT_METHOD, AttributeModel
from bootstrap.attributes.observations import Observations, observe
from bootstrap.attributes.proposals import MODELS, propose
from bootstrap.attributes.storage import load_attribute_model
from bootstrap.attributes.training import Examples
from bootstrap.fact_types import FORMULAS
from experiments.attributes import published
from experiments.attributes.data import DATA, gold, gold_truth, measures, stated
from mln.console import note

PEOPLE = 100
METHODS = (*MODELS, *BACK_OFFS, DEFAULT_METHOD)
MEASURES = ["precision", "recall", "f", "accuracy"]


def evaluate(
    model: AttributeModel,
    test: Observations,
    knowledge: pl.DataFrame,
    truth: pl.DataFrame,
    in_text: pl.DataFrame,
) -> pl.DataFrame:
    """Every method's measures. The cross-language model is judged on the people who have a translation."""
    proposals, results = propose(model.tables, test, knowledge), []
    for method in METHODS:
        people = (
            test.words.filter(pl.col("language") != "en") if method == "cross-language" else test.articles
        )
        answers = model.combine(proposals, test, method, knowledge)
        judged = measures(answers, truth.join(people, on="article", how="semi"), in_text)
        results.append(judged.with_columns(method=pl.lit(method)))
    return pl.concat(results).fill_nan(None)


def draw_seeds(examples: Examples, random: np.random.Generator) -> np.ndarray:
    """Random, "with a bias against duplicate attribute values" (the paper's footnote 2)."""
    listed = examples.people.filter(pl.col("attribute").is_in(LISTED))
    rarity = listed.with_columns(weight=pl.len().over("attribute", "value") ** -0.5)
    weights = np.bincount(rarity["row"], rarity["weight"]) / np.maximum(np.bincount(rarity["row"]), 1)
    chosen = random.choice(len(weights), PEOPLE, replace=False, p=weights / weights.sum())
    return np.isin(np.arange(len(examples.fold)), chosen)


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")


def cell(figures: Iterable[float | None] | None) -> str:
    return " / ".join(f"{figure or 0:.2f}" for figure in figures or ())


def best_rank(ranks: pl.DataFrame, attribute: str, draws: int = 1) -> str:
    shares = ranks.filter(attribute=attribute).group_by("rank").agg(pl.col("share").sum() / draws)
    return "{} ({:.2f})".format(*shares.sort("share", "rank").row(-1))


def report(small: pl.DataFrame, full: pl.DataFrame, ranks: list[pl.DataFrame], model: AttributeModel) -> None:
    settings = ["Paper", f"{PEOPLE} seeds", "All train"]
    rows = [
        [
            name,
            "{} ({:.2f})".format(*published.RANKS[name]),
            best_rank(pl.concat(ranks), name, len(ranks)),
            best_rank(model.tables["rank"], name),
        ]
        for name in ATTRIBUTES
    ]
    show("Table 1: the commonest rank of the right value", ["Attribute", *settings], rows)

    centroids, rows = model.tables["centroids"].filter(attribute="occupation"), []
    for language in ("en", "fr", "de"):
        for value in ("physicist", "singer", "politician", "painter"):
            words = centroids.filter(language=language, value=value)["word"].head(6)
            if len(words):
                rows.append([language, value, published.WORDS.get((language, value), ""), ", ".join(words)])
    show("Table 2: the heaviest words of some occupations", ["Language", "Value", *settings[::2]], rows)

    def figures(columns: list[str], **wanted: str) -> list[str]:
        return [cell(results.filter(**wanted).select(columns).mean().row(0)) for results in (small, full)]

    whole = [
        method
        for method in METHODS
        if method not in ("transitive", "latent", "cross-language", "words", "joint")
    ]
    rows = [[name, cell(published.MEANS.get(name)), *figures(MEASURES[2:], method=name)] for name in whole]
    show("Table 3: mean F / accuracy where stated", ["Method", *settings], rows)

    rows = [
        [
            attribute,
            name,
            cell(published.SCORES.get((attribute, name))),
            *figures(MEASURES, method=name, attribute=attribute),
        ]
        for attribute in ATTRIBUTES
        for name in METHODS
        if name not in BACK_OFFS[1:3] and full.filter(method=name, attribute=attribute)["recall"].sum()
    ]
    show(
        "Table 4: precision / pseudo-recall / F / accuracy where stated",
        ["Attribute", "Method", *settings],
        rows,
    )


def main(data: Path = DATA, draws: int = 5, seed: int = 0) -> None:
    shipped, dev = load_attribute_model(), gold(data, "dev")
    domain, random = shipped.tables["domain"], np.random.default_rng(seed)
    test, truth, in_text = observe(dev, domain, shipped.joint), gold_truth(dev), stated(data, "dev")
    knowledge = read_knowledge(data / "knowledge" / "people.jsonl.gz").join(
        test.articles, on="name", how="anti"
    )
    examples = Examples.of(gold(data, "train"), domain, shipped.joint, (), seed)
    network, results, ranks = mln.Model.load(FORMULAS / "attributes.mln"), [], []
    for draw in range(draws):
        note(f"draw {draw + 1} of {draws}")
        model = examples.train(draw_seeds(examples, random), network, knowledge, prune=False)
        names = test.only(random.choice(len(dev), PEOPLE, replace=False))
        results.append(evaluate(model, names, knowledge, truth, in_text))
        ranks.append(model.tables["rank"])
    report(pl.concat(results), evaluate(shipped, test, knowledge, truth, in_text), ranks, shipped)


if __name__ == "__main__":
    typer.run(main)
