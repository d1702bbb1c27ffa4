"""How well namesakes are separated: B-cubed on made-up namesakes, and Bioguide's real ones.

python -m experiments.profiles.namesakes [--tune]
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from bootstrap.profiles.namesakes import Weights, separate
from bootstrap.profiles.naming import with_name_groups
from bootstrap.text.names import family_name, name_key, without_qualifier
from experiments.profiles.common import arguments, mentions_in

MOST_PEOPLE = 900
PAGE_BLOCKS = 3
TUNED = (
    "threshold",
    "size_discount",
    "topic",
    "unrelated",
    "era",
    "gender",
    "contrast",
    "silence",
    "tolerance",
)


def articles(data: Path, split: str, most: int) -> dict[str, list[str]]:
    """For each person, from 2 to ``most`` paragraphs of their article that name them, in no order."""
    chance, people = random.Random(0), {}
    for person, text in pl.read_ndjson(data / f"gold/attributes-{split}.jsonl.gz")["person", "text"].rows():
        family = family_name(person)
        naming = [part for part in text.split("\n\n") if family in part and len(part) > 100]
        if len(naming) >= 2:
            people[person] = chance.sample(naming, min(len(naming), chance.randint(2, most)))
    return people


def life_blocks(data: Path, split: str) -> dict[str, list[str]]:
    blocks = pl.read_ndjson(data / f"gold/bioblocks-{split}.jsonl").filter("bio")
    return dict(blocks.group_by("person", maintain_order=True).agg("text").rows())


def made_up_namesakes(people: dict[str, list[str]], pages: bool = False) -> pl.DataFrame:
    """Blocks in which one to four people bear the name of the first of them. ``truth`` is who is meant."""
    chance = random.Random(0)
    rows: list[tuple[str, str, str | None, str]] = []
    names = list({family_name(name): name for name in people if " " in without_qualifier(name)}.values())
    chance.shuffle(names)
    names = names[:MOST_PEOPLE]
    while names:
        size = chance.randint(1, 4)
        group, names = names[:size], names[size:]
        shared = without_qualifier(group[0])
        for person in group:
            for number, text in enumerate(people[person]):
                source = f"https://example.org/{len(rows) - number % PAGE_BLOCKS}" if pages else None
                rows.append((_renamed(text, person, shared), shared, source, person))
    chance.shuffle(rows)
    schema = dict.fromkeys(["text", "person", "source", "truth"], pl.String)
    return pl.DataFrame(rows, schema, orient="row").with_row_index("id").cast({"id": pl.String})


def _renamed(text: str, person: str, shared: str) -> str:
    first, family = re.escape(person.split()[0]), re.escape(family_name(person))
    name = re.compile(rf"\b({first}(?: \S+){{0,3}}? )?{family}\b")
    return name.sub(lambda found: shared if found[1] else family_name(shared), text)


def prepared(blocks: pl.DataFrame) -> pl.DataFrame:
    mentions = with_name_groups(mentions_in(blocks))
    return mentions.join(blocks.select("truth", block="id"), on="block", maintain_order="left")


def b_cubed(mentions: pl.DataFrame, clusters: pl.Expr | np.ndarray) -> pl.DataFrame:
    """Each name's ``people``, and B-cubed precision, recall and F (Bagga and Baldwin, 1998)."""
    both = pl.len().over("name", "cluster", "truth")
    precision, recall = pl.col("precision"), pl.col("recall")
    return (
        mentions.select("name", "truth", cluster=clusters)
        .with_columns(
            precision=both / pl.len().over("name", "cluster"), recall=both / pl.len().over("name", "truth")
        )
        .group_by("name")
        .agg(precision.mean(), recall.mean(), people=pl.col("truth").n_unique())
        .with_columns(F=2 * precision * recall / (precision + recall))
    )


def conditions(data: Path, split: str) -> Iterator[tuple[str, pl.DataFrame]]:
    few = articles(data, split, 8)
    yield "2 to 8 paragraphs a person", prepared(made_up_namesakes(few))
    yield "2 to 20 paragraphs a person", prepared(made_up_namesakes(articles(data, split, 20)))
    yield "Leads and life sections only", prepared(made_up_namesakes(life_blocks(data, split)))
    yield "2 to 8, on untitled pages of 3", prepared(made_up_namesakes(few, pages=True))


def tune(sets: list[pl.DataFrame]) -> Weights:
    """Coordinate ascent on the mean F. Names of one person count thrice, being commoner in real text."""

    def mean_f(weights: Weights) -> float:
        scores = pl.concat(b_cubed(mentions, separate(mentions, weights)) for mentions in sets)
        return float(np.average(scores["F"], weights=np.where(scores["people"] == 1, 3, 1)))

    best, best_f = Weights(), mean_f(Weights())
    for factor in (2, 1.5, 1.25):
        for name in TUNED:
            for step in (factor, 1 / factor):
                while (
                    f := mean_f(trial := best._replace(**{name: getattr(best, name) * step}))
                ) > best_f + 2e-4:
                    best, best_f = trial, f
    return best


def bioguide(data: Path) -> None:
    blocks = pl.read_ndjson(data / "gold/bioguide-dev.jsonl.gz").select("id", "text", "person", truth="id")
    keys = pl.Series([name_key(name) for name in blocks["person"]])
    mentions = prepared(blocks.filter(keys.is_duplicated()))
    alone = pl.Series(separate(mentions)).is_unique()
    print(f"\nBioguide: {alone.sum()} of {len(alone)} people who share a name have a profile to themselves")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--tune", action="store_true", help="print the best weights for training people")
    options = parser.parse_args()
    if options.tune:
        print(tune([mentions for _, mentions in conditions(options.data, "train")]))
        return
    print("| Blocks | Names | Precision | Recall | F | F, one person | All in one | One in one |")
    print("|---|---|---|---|---|---|---|---|")
    for label, mentions in conditions(options.data, "dev"):
        scores = b_cubed(mentions, separate(mentions))
        columns = [scores["precision"], scores["recall"], scores["F"], scores.filter(people=1)["F"]]
        columns += [b_cubed(mentions, baseline)["F"] for baseline in (pl.lit(0), pl.col("order"))]
        print(f"| {label} | {len(scores)} |", *(f"{column.to_numpy().mean():.3f} |" for column in columns))
    bioguide(options.data)


if __name__ == "__main__":
    main()
