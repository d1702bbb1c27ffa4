"""From a folder of pages to profiles: is each page's subject there, with the infobox's birth year?

python -m experiments.profiles.pages -o DIR
"""

from collections import defaultdict
from pathlib import Path

from bootstrap.corpus.wikipedia import seeds_from_articles
from bootstrap.joint.storage import load_model
from bootstrap.profiles import Person, read_people
from bootstrap.summarizing import summarize_files
from bootstrap.text.dates import normalize_date
from bootstrap.text.names import name_key
from experiments.profiles.common import arguments


def birth_year(person: Person) -> str | None:
    """The year of the likeliest birth date."""
    dates = (fact.normalized for fact in person.facts if fact.type == "birth_date")
    return year_of(next(dates, None))


def year_of(iso: str | None) -> str | None:
    return iso and iso[: 4 + iso.startswith("-")]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    pages, model = [options.data / "wikipedia/html-dev.tar.xz"], load_model()
    summarize_files(pages, options.output, model)
    profiles = defaultdict(list)
    for person in read_people(options.output):
        profiles[name_key(person.name)].append(person)
    dated = found = right = 0
    for seed in seeds_from_articles(pages, model.fact_types):
        years = {year_of(normalize_date(fact.value)) for fact in seed.facts if fact.type == "birth_date"}
        if years - {None}:
            fullest = max(
                profiles[name_key(seed.person)], key=lambda person: len(person.blocks), default=None
            )
            dated += 1
            found += fullest is not None
            right += fullest is not None and birth_year(fullest) in years - {None}
    print(f"Of {dated} pages whose infobox gives a birth year, {found} have a profile under their title,")
    print(f"and in {right} ({right / dated:.1%}) its likeliest birth date has that year.")


if __name__ == "__main__":
    main()
