import re

import polars as pl
import pytest

from bootstrap import profiles
from bootstrap.corpus import BLOCK_SCHEMA
from bootstrap.fact_types import read_fact_types
from bootstrap.joint.model import Summary, annotate_blocks
from bootstrap.joint.reading import Reading

FACT = re.compile(r"⟦(\w+)(?: ([\d.]+))?: (.*?)⟧")
FACT_SCHEMA = {
    **dict.fromkeys(["person", "type", "value", "normalized"], pl.String),
    "probability": pl.Float64,
    "block": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
}


def planted(records):
    """A batch, its reading, and a summary that holds just the facts marked as ⟦type 0.9: value⟧.

    They are facts of the block's first person, for whom a block with facts is biographical.
    """
    from bootstrap.text.dates import normalize_date

    records = [{"text": record} if isinstance(record, str) else record for record in records]
    rows = [
        {"id": f"b{n}", **record, "text": FACT.sub(r"\3", record["text"])} for n, record in enumerate(records)
    ]
    batch = pl.DataFrame([{name: row.get(name) for name in BLOCK_SCHEMA} for row in rows], BLOCK_SCHEMA)
    reading = Reading.of(annotate_blocks(batch), read_fact_types())
    facts, blocks, seen = [], [], set()
    for _, row, name in reading.people.filter(reading.considered).rows():
        marked = [] if row in seen else list(FACT.finditer(records[row]["text"]))
        seen.add(row)
        blocks.append((name, rows[row]["id"], 0.95 if marked else 0.05))
        for found in marked:
            kind, probability, value = found.groups()
            start = len(FACT.sub(r"\3", found.string[: found.start()]))
            normalized = normalize_date(value) if kind.endswith("date") else value
            span = (rows[row]["id"], start, start + len(value))
            facts.append((name, kind, value, normalized, float(probability or 0.9), *span))
    summary = Summary(
        pl.DataFrame(facts, FACT_SCHEMA, orient="row"),
        pl.DataFrame(
            blocks, {"person": pl.String, "block": pl.String, "probability": pl.Float64}, orient="row"
        ),
    )
    return batch, reading, summary


@pytest.fixture(scope="session")
def plant():
    return planted


@pytest.fixture(scope="session")
def build():
    """Profiles in a folder from planted facts, so that these tests do not depend on the model's accuracy."""

    def build(folder, records, *, sheet=None, shard_blocks=1000, infer=(), **options):
        folder.mkdir(exist_ok=True)
        corrections = sheet and profiles.read_corrections(sheet, read_fact_types())
        records = [{"text": record} if isinstance(record, str) else record for record in records]
        records = [{"id": f"b{number}", **record} for number, record in enumerate(records)]
        paths = []
        for start in range(0, len(records), shard_blocks):
            batch, reading, summary = planted(records[start : start + shard_blocks])
            paths.append(folder / f"shard-{start}")
            profiles.digest(batch, reading, summary)["mentions"].write_parquet(paths[-1])
        profiles.build_profiles(
            {"mentions": paths}, folder, read_fact_types(), corrections=corrections, infer=infer, **options
        )
        return list(profiles.read_people(folder))

    return build


@pytest.fixture(scope="session")
def family():
    return [
        {
            "text": "Ann Lee (born ⟦birth_date: 3 May 1901⟧) was a ⟦occupation: chemist⟧. "
            "She married ⟦spouse: Carl Roe⟧ and studied at ⟦education: Harvard University⟧.",
            "source": "https://lives.example/lee?a=1&b=2",
        },
        {
            "text": "Ann Lee, the ⟦occupation: chemist⟧, was born on ⟦birth_date: 3 May 1902⟧ and left "
            "⟦education: Harvard⟧ early.",
            "source": "https://news.example/lee",
        },
        {
            "text": "Carl Roe was born on ⟦birth_date: 1 June 1899⟧ in ⟦birth_place: Ely⟧.",
            "source": "roe.txt",
        },
        {
            "text": "Carl Roe was born on ⟦birth_date: 9 July 1975⟧ in ⟦birth_place: Ely⟧. "
            "He is a ⟦occupation: rapper⟧."
        },
        {"text": "Carl Roe died in ⟦death_place: York⟧.", "source": "roe.txt"},
        {
            "text": "Zoë Müller is a ⟦occupation: poet⟧, and the daughter of ⟦parent: Carl Roe⟧.",
            "source": "roe.txt",
        },
    ]


@pytest.fixture(scope="session")
def odd_text():
    """Blocks whose names, values and sources look like markup, formulas and paths."""
    text = (
        "He was a ⟦occupation: <script>document.title='ran'</script>⟧ at ⟦employer: =SUM(A1:A9)⟧ and wrote "
        "⟦work: {{Delete}} [[Category:X]] | ''a'' ~~~~ __TOC__ </ref>\x0b⟧. "
        "<img src=x onerror=\"document.title='ran'\">"
    )
    names = [
        "../../up/One",
        "</title><b>Bo Bold</b>",
        "=1+1",
        "Template:Infobox person",
        "李白",
        "杜甫",
        "Иван Петров",
    ]
    sources = [
        "javascript:document.title='ran'",
        'https://a.example/"><b>x]',
        "data:text/html,x",
        "http://[bad",
    ]
    return [
        {"text": f"* {text}", "person": name, "source": sources[n % len(sources)]}
        for n, name in enumerate(names)
    ]
