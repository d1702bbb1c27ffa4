"""The patterns that L1 has selected."""

from __future__ import annotations

import polars as pl

from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.model import JointModel


def selected_patterns(model: JointModel) -> pl.DataFrame:
    """Each ``pattern``, fact ``type`` and ``formula`` with a ``weight`` other than zero, strongest first."""
    constants, kinds = pl.col("constants").list, kinds_of(model.fact_types)
    weights = model.network.weights().select(
        pattern=constants.filter(~pl.element().is_in(kinds)).list.join(" "),
        type=constants.filter(pl.element().is_in(kinds)).list.last(),
        weight="weight",
        formula="formula",
    )
    return weights.filter(pl.col("pattern") != "").sort(
        pl.col("weight").abs(), descending=True, maintain_order=True
    )
