"""How facts are put into words, on the site and in exports alike."""

from __future__ import annotations

import calendar
import re
from math import inf
from urllib.parse import quote, urlsplit

from bootstrap.profiles.records import Fact, Passage, Person, Source

SURE = 0.7  # a less likely fact is left out of the one-line description
_LABELS = {
    "birth_date": "Born",
    "birth_place": "Born in",
    "death_date": "Died",
    "death_place": "Died in",
    "employer": "Affiliation",
}
_ISO = re.compile(r"(-?\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d))?)?")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffe\uffff]")


def label(fact_type: str) -> str:
    return _LABELS.get(fact_type) or fact_type.replace("_", " ").capitalize()


def one_line(text: str) -> str:
    """``text`` without line breaks or the control characters that XML forbids."""
    return " ".join(_CONTROLS.sub(" ", text).split())


def _date(fact: Fact) -> re.Match[str] | None:
    return _ISO.fullmatch(fact.normalized or "")


def _year(iso: str) -> str:
    return str(int(iso)) if int(iso) > 0 else f"{1 - int(iso)} BC"


def shown(fact: Fact) -> str:
    """A fact's value, with dates in one style."""
    date = _date(fact)
    if not date:
        return one_line(fact.value)
    year, month, day = date.groups()
    if not month and int(year) > 0:
        return one_line(fact.value).lstrip("0")  # keeps "c. 1450"
    return " ".join(
        filter(None, [day and str(int(day)), month and calendar.month_name[int(month)], _year(year)])
    )


def lifespan(person: Person) -> str:
    """Such as "1879–1955" or "born 1960". A year that the sources dispute has a question mark."""
    years = []
    for kind in ("birth_date", "death_date"):
        facts = [
            fact for fact in person.facts if fact.type == kind and (fact.conflict or fact.probability >= SURE)
        ]
        stated = [_year(date[1]) for date in map(_date, facts) if date]
        years.append(stated[0] + "?" * (len(set(stated)) > 1) if stated else "")
    born, died = years
    return f"{born}–{died}" if born and died else f"born {born}" if born else died and f"died {died}"


def description(person: Person) -> str:
    """Such as "English sculptor and teacher", from stated facts only."""
    sure = [fact for fact in person.facts if fact.probability >= SURE and not fact.inferred]
    # What the biography opens with comes before what is said most often.
    lead = [passage.block for passage in reading_order(person)[:1]]
    sure.sort(key=lambda fact: min((s.start for s in fact.sources if s.block in lead), default=inf))
    jobs: list[str] = []
    for job in (one_line(fact.value) for fact in sure if fact.type == "occupation"):
        if len(jobs) < 2 and not any(
            job.lower() in other.lower() or other.lower() in job.lower() for other in jobs
        ):
            jobs.append(job.lower() if job.istitle() else job)
    origin = next((one_line(fact.value) for fact in sure if fact.type == "nationality"), "")
    text = f"{origin} {' and '.join(jobs)}".strip()
    return text[:1].upper() + text[1:]


def percent(probability: float) -> str:
    """Never "100%", which only a user's review can give."""
    return f"{min(round(100 * probability), 99)}%"


def web_address(source: str | None) -> str | None:
    """``source`` if it is safe to link to: an http or https address, with odd characters escaped."""
    try:
        parts = urlsplit(source or "")
    except ValueError:
        return None
    if source and parts.hostname and source.lower().startswith(("http://", "https://")):
        return quote(source, safe="%/:?#@!$&()*+,;=~")
    return None


def source_name(origin: Source | Passage) -> str:
    """What to call the place that a text came from."""
    address = web_address(origin.source)
    place = re.sub(r"^https?://(www\.)?", "", address, flags=re.IGNORECASE) if address else origin.source
    if origin.title and place and not place.startswith(origin.title):
        return one_line(f"{origin.title} ({place.partition('/')[0] if address else place})")
    return one_line(origin.title or place or f"block {origin.block}")


def distinct_sources(fact: Fact, most: int) -> list[Source]:
    """The likeliest mentions of a fact, without copies of a sentence."""
    sentences: dict[str, Source] = {}
    for source in fact.sources:
        if len(sentences) == most:
            break
        sentences.setdefault(source.sentence, source)
    return list(sentences.values())


def reading_order(person: Person) -> list[Passage]:
    """The page with the best block first, and each page's blocks in their own order."""
    if len(person.biography) < 2:
        return person.biography
    place = {block: number for number, block in enumerate(person.blocks)}
    pages = [passage.source for passage in person.biography]
    return sorted(
        person.biography,
        key=lambda passage: (
            pages.index(passage.source),
            place.get(passage.block, 0) if passage.source else 0,
        ),
    )
