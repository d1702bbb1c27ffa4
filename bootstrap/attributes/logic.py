"""The Markov logic combination: evidence for ``formulas/attributes.mln``, learning, and its answers."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import polars as pl

import mln
from bootstrap.attributes.backoff import year
from bootstrap.attributes.cues import NONE, cues
from bootstrap.attributes.domains import ATTRIBUTES, DATES, SLOT, VALUE, match_key
from bootstrap.attributes.observations import Observations, judge
from bootstrap.attributes.position import ranked

QUERY = "Value"
L1, L2 = 0.6, 4.0
_AGE_BREAKS = [-1, 0, 14, 24, 39, 59, 89, 100, 115]
_AGE_BANDS = ["below 0", *(f"{low + 1} to {high}" for low, high in pairwise(_AGE_BREAKS)), "over 115"]
_THOROUGH = (
    "rank",
    "joint",
    "words",
)  # six of these models' proposals are candidates, and two of the others'
_ATOM = [*SLOT, "answer"]


class Evidence(NamedTuple):
    """The candidate values, then a table for each evidence predicate.

    An ``answer`` is a value's number among its attribute's candidates, 0 being "none". Numbers ground faster
    than the values themselves, of which a thousand articles have tens of thousands.
    """

    values: pl.DataFrame  # article, attribute, value, answer
    Candidate: pl.DataFrame
    Proposes: pl.DataFrame
    Score: pl.DataFrame
    Extracted: pl.DataFrame
    Cue: pl.DataFrame
    Affinity: pl.DataFrame
    Lifespan: pl.DataFrame

    def tables(self, network: mln.Model) -> dict[str, pl.DataFrame]:
        """Those that the network uses, since a user may have deleted formulas."""
        if QUERY not in network.predicates:
            raise mln.InputError(f"{QUERY} is not declared; copy its line from attributes.mln", network.name)
        if unknown := sorted(network.used_predicates - {QUERY, *self._fields[1:]}):
            cause = f"nothing supplies the predicate {unknown[0]}; use {', '.join(self._fields[1:])}"
            raise mln.InputError(cause, network.name)
        return {name: table for name, table in self._asdict().items() if name in network.used_predicates}


def gather_evidence(
    seen: Observations, proposals: pl.DataFrame, affinity: pl.DataFrame, looked_up: bool
) -> Evidence:
    """``looked_up`` says that the transitive model had a table of people, which makes it more reliable."""
    model, score = pl.col("model"), pl.col("score")
    if looked_up:
        proposals = proposals.with_columns(model.replace("transitive", "transitive by table"))
    values = _candidates(seen, proposals)
    proposals = proposals.join(values, on=VALUE, maintain_order="left")
    # Densities and cosines have no common scale from one article to the next.
    relative = (score / score.max().over(*SLOT, "model")).fill_nan(0)
    scaled = pl.when(model.is_in(["position", "latent", "cross-language"])).then(relative).otherwise(score)
    # Shifted so that a value without word weights, which scores 0, is neither favoured nor ruled out.
    odds = proposals.filter(model="words").with_columns(
        model=pl.lit("words log-odds"), score=((score + 1e-3).log() - (1.001 - score).log() + 2) / 3
    )
    scores = pl.concat([proposals.filter(model != "joint").with_columns(score=scaled), odds])
    return Evidence(
        values,
        Candidate=values.select(_ATOM),
        Proposes=proposals.filter(place=1).select(*_ATOM, "model"),
        Score=scores.select(*_ATOM, "model", value="score"),
        Extracted=proposals.filter(model="joint").select(*_ATOM, value="score"),
        Cue=cues(seen, values.select(VALUE)).join(values, on=VALUE).select(*_ATOM, "cue").sort(pl.all()),
        Affinity=_affinities(values, affinity),
        Lifespan=_lifespans(values),
    )


def _candidates(seen: Observations, proposals: pl.DataFrame) -> pl.DataFrame:
    """The models' leading proposals, and the values said of a birth, a death or a creed."""
    attribute, place = pl.col("attribute"), pl.col("place")
    keyed = (pl.col("keyword") != "plain") & (pl.col("owner") != "relative")
    keyed = (keyed & attribute.is_in([*DATES, "birth_place"])) | (attribute == "religion")
    slots = seen.articles.select("article").join(pl.DataFrame({"attribute": ATTRIBUTES}), how="cross")
    candidates = [
        proposals.filter((pl.col("model").is_in(_THOROUGH) & (place <= 6)) | (place <= 2)).select(VALUE),
        ranked(seen.mentions.filter(keyed)).filter(pl.col("rank") <= 8).select(VALUE),
        slots.with_columns(value=pl.lit(NONE)),
    ]
    # A year is no rival to the full date that the lead, or a sentence about the birth or death, gives for it.
    dates = seen.mentions.filter(attribute.is_in(DATES), keyed | (pl.col("zone") == "lead"))
    dates = dates.filter(
        (pl.col("zone") == "lead") | (pl.col("keyword") == attribute.replace(DATES, ["born", "died"]))
    )
    vague = dates.select(*SLOT, pl.col("value").str.extract(r"^(-?\d+)-\d\d-\d\d$"))
    distinct = pl.concat(candidates).unique().join(vague, on=VALUE, how="anti")
    ordered = distinct.sort(*SLOT, pl.col("value") != NONE, "value")
    return ordered.with_columns(answer=pl.int_range(pl.len(), dtype=pl.Int32).over(SLOT))


def _affinities(values: pl.DataFrame, affinity: pl.DataFrame) -> pl.DataFrame:
    keyed = values.filter(pl.col("value") != NONE).select(*_ATOM, key=match_key(pl.col("value")))
    others = keyed.rename({"attribute": "other", "answer": "other_answer", "key": "other_key"})
    pairs = keyed.join(affinity, on=["attribute", "key"]).join(others, on=["article", "other", "other_key"])
    return pairs.select(*_ATOM, "other", "other_answer", value="affinity").sort(pl.all())


def _lifespans(values: pl.DataFrame) -> pl.DataFrame:
    birth, death = (values.filter(pl.col("value") != NONE, attribute=name) for name in DATES)
    age = year(pl.col("value_right")) - year(pl.col("value"))
    band = pl.lit(pl.Series(_AGE_BANDS)).gather(pl.lit(pl.Series(_AGE_BREAKS)).search_sorted(age))
    return (
        birth.join(death, on="article").select("article", "answer", "answer_right", ages=band).sort(pl.all())
    )


def learn(network: mln.Model, evidence: Evidence, truth: pl.DataFrame) -> mln.Model:
    """Maximise the likelihood that each known attribute takes one of its accepted values.

    Wrong candidates are ruled out and the choice among accepted ones is summed over. Where the text has
    no full date, the right year or month is accepted; where it has nothing right, "none" is.
    """
    judged = judge(evidence.values, truth)
    dates = judged.filter(pl.col("attribute").is_in(DATES)).join(truth, on=SLOT, suffix="_known")
    known, value = pl.col("value_known"), pl.col("value")
    partial = dates.filter(known.str.starts_with(value) | value.str.starts_with(known)).select(
        *VALUE, partial=True
    )
    right, found = pl.col("right"), pl.col("right").any().over(SLOT)
    wrong = (
        judged.join(partial.unique(), on=VALUE, how="left", maintain_order="left")
        .with_columns(right=right | (~found & pl.col("partial").is_not_null()))
        .filter(~right & (found | (value != NONE)))
    )
    unknown = evidence.Candidate.join(truth, on=SLOT, how="anti", maintain_order="left")
    observed = pl.concat(
        [wrong.select(*_ATOM, truth=False), unknown.with_columns(truth=pl.lit(None, pl.Boolean))]
    )
    world = evidence.tables(network) | {QUERY: observed}
    return network.fit(
        [world], QUERY, objective="likelihood", l1=L1, l2=L2, unit_clauses=False, tolerance=1e-5
    ).model


def marginals(network: mln.Model, evidence: Evidence, seed: int = 0) -> pl.DataFrame:
    found = network.infer(evidence.tables(network), QUERY, seed=seed)[QUERY]
    found.columns = [*_ATOM, "score"]
    return found.cast(evidence.Candidate.schema).join(evidence.values, on=_ATOM).drop("answer")
