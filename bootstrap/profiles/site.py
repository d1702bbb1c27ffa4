"""Static pages of the profiles, which open from disk and need no network."""

from __future__ import annotations

import json
import shutil
import zlib
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from bootstrap.profiles.catalog import Catalog, Entry
from bootstrap.profiles.pages import HUES, Page
from bootstrap.profiles.wording import label, one_line, percent
from bootstrap.text.names import parse_name
from mln import InputError
from mln.console import progress
from mln.files import PathArgument

SITE, INDEX = "site", "index.html"
FEATURED = 24
LISTED = 600  # names on a page of the alphabetical list
_FOLDERS = ("assets", "people", "names", "browse")
_GENERATOR = b'<meta name="generator" content="biosnowball">'


def build_site(folder: PathArgument) -> tuple[Path, int]:
    """Write ``folder``/site from its profiles. Returns the index page and the number of people.

    An earlier site stays until the new one is complete, and files that a user put beside it are kept.
    """
    catalog, site = Catalog(folder), Path(folder) / SITE
    if not _is_ours(site) and any((site / name).exists() for name in (INDEX, *_FOLDERS)):
        raise InputError("holds pages that this command did not write; move them elsewhere", site)
    site.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=site) as scratch, progress("Writing pages") as show:
        draft = Path(scratch)
        _write_pages(catalog, draft, show)
        (draft / INDEX).replace(site / INDEX)
        for name in _FOLDERS:
            if (site / name).exists():
                (site / name).rename(draft / f"old-{name}")
            (draft / name).rename(site / name)
    return site / INDEX, len(catalog.entries)


def remove_site(folder: PathArgument) -> bool:
    """Delete the pages that `build_site` wrote to a folder, and say whether there were any."""
    site = Path(folder) / SITE
    if not _is_ours(site):
        return False
    for name in _FOLDERS:
        shutil.rmtree(site / name, ignore_errors=True)
    (site / INDEX).unlink()
    if not any(site.iterdir()) and not site.is_symlink():
        site.rmdir()
    return True


def _is_ours(site: Path) -> bool:
    return (site / INDEX).is_file() and _GENERATOR in (site / INDEX).read_bytes()


def _write_pages(catalog: Catalog, draft: Path, show: Callable[[str], None]) -> None:
    templates = Environment(
        loader=PackageLoader("bootstrap.profiles"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"label": label, "percent": percent, "initials": _initials, "hue": _hue}
    templates.filters["number"] = "{:,}".format

    def write(path: str, template: str, **values: object) -> None:
        page = templates.get_template(template).render(root="../" * path.count("/"), **values)
        (draft / path).write_bytes(page.encode())

    for name in _FOLDERS:
        (draft / name).mkdir()
    for asset in (Path(__file__).parent / "static").iterdir():
        shutil.copyfile(asset, draft / "assets" / asset.name)

    facts = 0
    for count, (person, entry) in enumerate(catalog.people()):
        page = Page(person, entry, catalog.manifest.fact_types)
        namesakes = catalog.namesakes(entry)
        write(
            f"people/{entry.id}.html",
            "person.html",
            person=person,
            entry=entry,
            page=page,
            namesakes=namesakes,
        )
        facts += len(person.facts)
        if count % 500 == 0:
            show(f"{count:,} of {len(catalog.entries):,} people")
    for namesakes in catalog.by_name.values():
        if len(namesakes) > 1:
            write(f"names/{namesakes[0].id}.html", "namesakes.html", namesakes=namesakes)

    letters = _alphabet(catalog)
    for letter, pages in letters.items():
        for number, names in enumerate(pages, 1):
            path = f"browse/{letter}-{number}.html"
            write(path, "browse.html", letters=letters, letter=letter, number=number, names=names)
    ranked = sorted(catalog.entries.values(), key=lambda entry: (-entry.richness, entry.name))
    write(INDEX, "index.html", featured=ranked[:FEATURED], letters=letters, people=len(ranked), facts=facts)
    # A page opened from disk may load a script but not fetch data.
    rows = [
        [e.id, e.name, e.description, e.lifespan, _initials(e), _hue(e), *map(one_line, e.aliases[:3])]
        for e in ranked
    ]
    index = json.dumps(rows, separators=(",", ":")).replace("<", "\\u003c")
    (draft / "assets" / "people.js").write_text(f"const PEOPLE = {index};\n", encoding="ascii")


def _alphabet(catalog: Catalog) -> dict[str, list[list[list[Entry]]]]:
    """For each first letter of a family name, its pages; a page lists names, each with its bearers."""

    def place(name: str) -> tuple[str, str, str]:
        family = parse_name(catalog.by_name[name][0].name).family
        return family[0] if "a" <= family[:1] <= "z" else "other", family, name

    letters = {}
    places = sorted(map(place, catalog.by_name), key=lambda place: (len(place[0]), place))
    for letter, group in groupby(places, lambda place: place[0]):
        names = [catalog.by_name[name] for _, _, name in group]
        letters[letter] = [names[start : start + LISTED] for start in range(0, len(names), LISTED)]
    return letters


def _initials(entry: Entry) -> str:
    words = parse_name(entry.name).words or ("?",)
    return (words[0][0] + words[-1][0] * (len(words) > 1)).upper()


def _hue(entry: Entry) -> int:
    return zlib.crc32(entry.id.encode()) % HUES
